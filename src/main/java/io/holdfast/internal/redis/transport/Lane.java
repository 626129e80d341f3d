package io.holdfast.internal.redis.transport;

import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.io.IOException;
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
 * <p>The monitor guards the fields, and is held neither for I/O nor to complete a call. {@code
 * writing} is taken before it, and keeps the batches in flight in the order of the wire.
 */
final class Lane {
  private static final int MAX_QUEUED_WHILE_FAILING = 10_000;
  private static final long REDIAL_NANOS = 20_000_000;

  /** Shorter than the time after which load balancers silently forget a connection. */
  private static final long IDLE_NANOS = 50_000_000_000L;

  private enum Driver {
    NONE,
    CALLER,
    THREAD
  }

  private final Node node;
  private final String name;
  private final long replyLimit;
  private final Connector connector;
  private final ReentrantLock writing = new ReentrantLock();
  private final Backlog backlog;

  private volatile Driver driver = Driver.NONE;
  private volatile boolean closed;
  private volatile @Nullable Wire wire;
  private @Nullable Thread thread;
  private boolean failing;

  /**
   * Makes a lane with no thread and no connection yet.
   *
   * @param patient whether a call outlives its deadline behind a backlog that moves
   * @param replyLimit how long a batch may be unanswered before the connection is given up
   */
  Lane(Node node, String name, boolean patient, long replyLimit) {
    this.node = node;
    this.name = name;
    this.replyLimit = replyLimit;
    connector = new Connector(node, replyLimit, () -> node.stalled(this));
    backlog = new Backlog(this, node, patient, replyLimit);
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
      full = failing && backlog.queued() >= MAX_QUEUED_WHILE_FAILING;
      if (!full) {
        backlog.add(call);
        if (driver != Driver.NONE) {
          open = mayBlock && backlog.mayOvertake() ? wire : null;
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
      String message = "Too many commands are waiting for " + node + " to answer again";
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
    Wire silent;
    long next = connector.sweep(now, limit);
    synchronized (this) {
      closeIfObsolete();
      if (now - backlog.answeredAt() > IDLE_NANOS) {
        dropIfIdle();
      }
      next = backlog.sweep(now, next, unsent, unanswered);
      silent = backlog.isSilent(now, replyLimit) ? wire : null;
    }
    if (silent != null) {
      broken(silent, Failures.ofSilence(Kind.UNKNOWN, silent, replyLimit));
    }
    timeOut(unanswered, Kind.UNKNOWN);
    timeOut(unsent, Kind.NOT_RUN);
    return next;
  }

  boolean isIdle() {
    return driver == Driver.NONE;
  }

  /** Whether the lane has a connection that is logged in and has not fallen silent. */
  synchronized boolean isUsable() {
    return (wire != null || connector.spare() != null)
        && !backlog.isSilent(System.nanoTime(), Connector.patience(node.renewalLimit()));
  }

  /** Takes a connection that is logged in, unless the lane has one. */
  synchronized boolean adopt(Wire loggedIn) {
    if (wire == null) {
      connector.keep(loggedIn);
    }
    return wire == null;
  }

  /** Stops trusting the connection if nothing uses it, so that the next call gets a sound one. */
  synchronized void dropIfIdle() {
    if (wire != null && driver == Driver.NONE) {
      connector.setAside(wire);
      wire = null;
    }
  }

  /** Closes a connection to an address that is no longer in use, once nothing is in flight. */
  synchronized void closeIfObsolete() {
    connector.closeIfObsolete();
    if (wire != null && wire.isObsolete() && backlog.oldest() == null) {
      wire.abort();
      wire = null;
    }
  }

  /** Closes the connection, failing what is in flight. What is queued gets a new one. */
  void drop(StoreException failure) {
    connector.dropSpare();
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
      connector.close();
      LockSupport.unpark(thread);
    }
    drop(failure);
    return unsent;
  }

  /** Removes the calls that have not been sent. */
  synchronized List<Call<?>> takeQueue() {
    return backlog.takeQueue();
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
    boolean idle = backlog.isEmpty();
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
          } else if (open.isObsolete() && oldest(open) == null) {
            closeIfObsolete();
          } else {
            exchange(open);
          }
        } catch (RuntimeException | Error e) {
          // Say, the heap was full for a moment. Without this thread the lane would be dead.
          drop(Failures.ofBreak(node, e));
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

  /** A caller may still be returning from its write on the connection that is now the spare. */
  @SuppressWarnings("LockNotBeforeTry") // The lock is only waited for.
  private void awaitLastWrite() {
    writing.lock();
    writing.unlock();
  }

  private void dial() {
    awaitLastWrite();
    try {
      Wire fresh = connector.connect();
      synchronized (this) {
        wire = closed ? null : fresh;
      }
      if (closed && fresh != null) {
        fresh.abort();
      }
    } catch (StoreException failure) {
      List<Call<?>> unsent;
      synchronized (this) {
        failing = true;
        unsent = takeQueue();
      }
      if (connector.latest().waitingFor() == null) {
        node.failed();
      }
      unsent.forEach(call -> call.completeExceptionally(failure));
      LockSupport.parkNanos(this, REDIAL_NANOS);
    }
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
      broken(open, Failures.ofBreak(open, failure));
    }
    timeOut(late, Kind.NOT_RUN);
  }

  private synchronized @Nullable Batch nextBatch(Wire open, List<Call<?>> late) {
    return wire == open && !open.isObsolete() ? backlog.nextBatch(late) : null;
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
      broken(open, Failures.ofBreak(open, e));
      return null;
    }
    synchronized (this) {
      if (wire != open) {
        return null;
      }
      backlog.answered();
      failing = false;
    }
    return batch;
  }

  private void deliver(Wire open, Batch answered) {
    StoreException garbled = answered.deliver(open);
    if (garbled != null) {
      discard(open, garbled);
    }
  }

  private synchronized @Nullable Batch oldest(Wire open) {
    return wire == open ? backlog.oldest() : null;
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
      lost = backlog.takeFlight();
    }
    open.abort();
    lost.forEach(batch -> batch.fail(failure));
  }

  private void timeOut(List<Call<?>> calls, Kind kind) {
    if (!calls.isEmpty()) {
      StoreException failure = Failures.ofSilence(kind, connector.latest(), node.timeout());
      calls.forEach(call -> call.completeExceptionally(failure));
    }
  }
}
