package io.holdfast.internal.redis;

import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A queue of calls and the one connection on which they go out, in order and in batches.
 *
 * <p>While anything is queued or in flight the lane has one <em>driver</em>, which reads replies. A
 * caller that finds the lane idle and connected drives it for its own call, so nobody has to be
 * woken. Otherwise the lane's thread drives. It writes the next batch before it delivers the last,
 * so Redis works on one half of the callers while the other half runs. If a reply is slow to come,
 * as from a distant server, a caller writes what is queued rather than wait out that round trip.
 *
 * <p>A call in {@code queue} has not been sent; one in {@code flight} may have run and is never
 * sent again. The monitor guards the fields, and is held neither for I/O nor to complete a call.
 * {@code writing} is taken before it, and keeps {@code flight} in the order of the wire.
 */
final class Lane {
  private static final int MAX_BATCH = 256;
  private static final int MAX_IN_FLIGHT = 8;
  private static final int MAX_QUEUED_WHILE_FAILING = 10_000;
  private static final long OVERTAKE_NANOS = 100_000;
  private static final long REDIAL_NANOS = 20_000_000;

  /** Shorter than the time after which load balancers silently forget a connection. */
  private static final long IDLE_NANOS = 50_000_000_000L;

  /** For how many further timeouts a patient lane keeps a call behind a backlog that moves. */
  private static final int PATIENCE = 4;

  private enum Driver {
    NONE,
    CALLER,
    THREAD
  }

  private final Node node;
  private final String name;
  private final int acks;
  private final boolean patient;
  private final long replyLimit;
  private final ReentrantLock writing = new ReentrantLock();
  private final ArrayDeque<Call<?>> queue = new ArrayDeque<>();
  private final ArrayDeque<Batch> flight = new ArrayDeque<>();

  private volatile Driver driver = Driver.NONE;
  private volatile boolean closed;
  private volatile @Nullable Wire wire;
  private @Nullable Thread thread;
  private @Nullable Wire dialing;
  private long dialedAt;
  private int slowDials;
  private long answeredAt;
  private boolean failing;

  /**
   * Makes a lane with no thread and no connection yet.
   *
   * @param patient whether a call outlives its deadline behind a backlog that moves
   * @param replyLimit how long a batch may be unanswered before the connection is given up
   */
  Lane(Node node, String name, int acks, boolean patient, long replyLimit) {
    this.node = node;
    this.name = name;
    this.acks = acks;
    this.patient = patient;
    this.replyLimit = replyLimit;
    answeredAt = System.nanoTime() - node.timeout();
  }

  /** Returns false, having done nothing, if the lane is closed. */
  boolean submit(Call<?> call, boolean mayBlock) {
    Wire open = null;
    boolean driving = false;
    Thread woken = null;
    boolean full;
    synchronized (this) {
      if (closed) {
        return false;
      }
      full = failing && queue.size() >= MAX_QUEUED_WHILE_FAILING;
      if (!full) {
        queue.add(call);
        if (driver != Driver.NONE) {
          open = mayBlock && mayOvertake() ? wire : null;
        } else if (mayBlock && wire != null) {
          driver = Driver.CALLER;
          driving = true;
          open = wire;
        } else {
          woken = passToThread();
        }
      }
    }
    LockSupport.unpark(woken);
    if (full) {
      String message = "Too many commands are waiting for " + node.address + " to answer again";
      call.completeExceptionally(new StoreException(Kind.NOT_RUN, message, null));
    } else if (open != null && driving) {
      driveOnce(open);
    } else if (open != null && !writing.isLocked()) {
      write(open);
    }
    return true;
  }

  /** Fails what is overdue. Returns the time until something else will be, or {@code limit}. */
  long sweep(long now, long limit) {
    List<Call<?>> unsent = new ArrayList<>();
    List<Call<?>> unanswered = new ArrayList<>();
    Wire silent = null;
    long next = limit;
    synchronized (this) {
      if (dialing != null && now - dialedAt >= dialLimit()) {
        slowDials += dialing.isAborted() ? 0 : 1;
        dialing.abort();
      } else if (dialing != null) {
        next = Math.min(next, dialedAt + dialLimit() - now);
      }
      if (now - answeredAt > IDLE_NANOS) {
        dropIfIdle();
      }
      queue.removeIf(call -> timeLeft(call, now) <= 0 && unsent.add(call));
      for (Call<?> call : queue) {
        next = Math.min(next, timeLeft(call, now));
      }
      for (Batch batch : flight) {
        long left = batch.sentAt + replyLimit - now;
        silent = left <= 0 ? wire : silent;
        next = Math.min(next, left);
        for (Call<?> call : batch.calls) {
          if (timeLeft(call, now) <= 0) {
            unanswered.add(call);
          } else {
            next = Math.min(next, timeLeft(call, now));
          }
        }
      }
    }
    if (silent != null) {
      broken(silent, Failures.ofSilence(Kind.UNKNOWN, node.address, replyLimit));
    }
    timeOut(unanswered, Kind.UNKNOWN);
    timeOut(unsent, Kind.NOT_RUN);
    return next;
  }

  boolean isIdle() {
    return driver == Driver.NONE;
  }

  /** Closes the connection if nothing uses it, so that the next call opens a fresh one. */
  synchronized void dropIfIdle() {
    if (wire != null && driver == Driver.NONE) {
      wire.abort();
      wire = null;
    }
  }

  /** Closes the connection, failing what is in flight. What is queued gets a new one. */
  void drop(StoreException failure) {
    Wire open = wire;
    if (open != null) {
      discard(open, failure);
    }
  }

  /** Fails what is in flight, ends the thread, and returns the calls that were never sent. */
  List<Call<?>> close(StoreException failure) {
    List<Call<?>> unsent;
    synchronized (this) {
      closed = true;
      unsent = takeQueue();
      if (dialing != null) {
        dialing.abort();
      }
      LockSupport.unpark(thread);
    }
    drop(failure);
    return unsent;
  }

  private boolean mayOvertake() {
    if (flight.isEmpty() || acks > 0) {
      return false;
    }
    // Not on a connection that looks dead: an unsent call can still go out on the next one.
    long now = System.nanoTime();
    return now - flight.getLast().sentAt > OVERTAKE_NANOS
        && now - flight.getFirst().sentAt < replyLimit / 4;
  }

  /** After three handshakes that took too long, they may be slow rather than lost. */
  private long dialLimit() {
    return slowDials < 3 ? replyLimit : node.timeout();
  }

  private long timeLeft(Call<?> call, long now) {
    long left = call.deadline - now;
    if (!patient) {
      return left;
    }
    long moving = answeredAt + node.timeout() - now;
    return Math.max(left, Math.min(moving, left + PATIENCE * node.timeout()));
  }

  private void driveOnce(Wire open) {
    Batch answered;
    try {
      write(open);
      answered = read(open);
    } finally {
      Thread woken;
      synchronized (this) {
        woken = stepDown() ? null : passToThread();
      }
      LockSupport.unpark(woken);
    }
    if (answered != null) {
      deliver(open, answered);
    }
  }

  private @Nullable Thread passToThread() {
    if (thread == null && !closed) {
      Thread created = node.threads().create(name, this::run);
      created.start();
      thread = created;
    }
    driver = Driver.THREAD;
    return thread;
  }

  private synchronized boolean stepDown() {
    boolean idle = queue.isEmpty() && flight.isEmpty();
    if (idle) {
      driver = Driver.NONE;
    }
    return idle;
  }

  private void run() {
    while (!closed) {
      if (driver != Driver.THREAD) {
        Thread.interrupted();
        LockSupport.park(this);
      } else if (!stepDown()) {
        Wire open = wire;
        try {
          if (open == null) {
            dial();
          } else {
            exchange(open);
          }
        } catch (RuntimeException | Error e) {
          // Say, the heap was full for a moment. Without this thread the lane would be dead.
          drop(Failures.ofBreak(node.address, e));
        }
      }
    }
  }

  private void exchange(Wire open) {
    if (oldest(open) == null) {
      write(open);
    }
    Batch answered = read(open);
    if (answered != null) {
      // A lone caller must find the lane idle when it wakes, or it would go on using this thread.
      if (answered.calls.size() > 1 || !stepDown()) {
        write(open);
      }
      deliver(open, answered);
    }
  }

  private void dial() {
    Wire fresh = new Wire();
    synchronized (this) {
      if (closed) {
        return;
      }
      dialing = fresh;
      dialedAt = System.nanoTime();
    }
    StoreException failure = node.open(fresh);
    List<Call<?>> unsent;
    synchronized (this) {
      dialing = null;
      if (failure == null) {
        wire = fresh.isAborted() ? null : fresh;
        slowDials = 0;
        return;
      }
      failing = true;
      unsent = takeQueue();
    }
    node.failed();
    unsent.forEach(call -> call.completeExceptionally(failure));
    LockSupport.parkNanos(this, REDIAL_NANOS);
  }

  private void write(Wire open) {
    List<Call<?>> late = new ArrayList<>();
    Throwable failure = null;
    writing.lock();
    try {
      Batch batch = nextBatch(open, late);
      if (batch != null) {
        batch.write(open, replyLimit);
      }
    } catch (IOException | RuntimeException | Error e) {
      open.abort();
      failure = e;
    } finally {
      writing.unlock();
    }
    if (failure != null) {
      broken(open, Failures.ofBreak(node.address, failure));
    }
    timeOut(late, Kind.NOT_RUN);
  }

  private synchronized @Nullable Batch nextBatch(Wire open, List<Call<?>> late) {
    if (wire != open || queue.isEmpty() || flight.size() >= MAX_IN_FLIGHT) {
      return null;
    }
    long now = System.nanoTime();
    List<Call<?>> calls = new ArrayList<>(Math.min(queue.size(), MAX_BATCH));
    while (calls.size() < MAX_BATCH && !queue.isEmpty()) {
      Call<?> call = queue.remove();
      (call.isDone() || timeLeft(call, now) <= 0 ? late : calls).add(call);
    }
    if (calls.isEmpty()) {
      return null;
    }
    Batch batch = new Batch(node, calls, acks, now);
    flight.add(batch);
    return batch;
  }

  private @Nullable Batch read(Wire open) {
    Batch batch = oldest(open);
    if (batch == null) {
      return null;
    }
    try {
      batch.read(open);
    } catch (RuntimeException | Error e) {
      open.abort();
      broken(open, Failures.ofBreak(node.address, e));
      return null;
    }
    synchronized (this) {
      if (wire != open) {
        return null;
      }
      flight.remove();
      failing = false;
      answeredAt = batch.isConfirmed() ? System.nanoTime() : answeredAt;
    }
    return batch;
  }

  private void deliver(Wire open, Batch answered) {
    StoreException garbled = answered.deliver();
    if (garbled != null) {
      discard(open, garbled);
    }
  }

  private synchronized @Nullable Batch oldest(Wire open) {
    return wire == open ? flight.peek() : null;
  }

  private void broken(Wire open, StoreException failure) {
    if (wire == open) {
      // First, so that whoever retries at once does not meet another dead connection.
      node.failed();
      discard(open, failure);
    }
  }

  private void discard(Wire open, StoreException failure) {
    List<Batch> lost;
    synchronized (this) {
      if (wire != open) {
        return;
      }
      wire = null;
      failing = true;
      lost = new ArrayList<>(flight);
      flight.clear();
    }
    open.abort();
    lost.forEach(batch -> batch.fail(failure));
  }

  private List<Call<?>> takeQueue() {
    List<Call<?>> calls = new ArrayList<>(queue);
    queue.clear();
    return calls;
  }

  private void timeOut(List<Call<?>> calls, Kind kind) {
    if (!calls.isEmpty()) {
      StoreException failure = Failures.ofSilence(kind, node.address, node.timeout());
      calls.forEach(call -> call.completeExceptionally(failure));
    }
  }
}
