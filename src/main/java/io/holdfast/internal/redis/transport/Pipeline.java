package io.holdfast.internal.redis.transport;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A queue of calls and the one connection on which they go out, in order and in batches.
 *
 * <p>While anything is queued or in flight the pipeline has one <em>driver</em>, which reads
 * replies. Only calls that await a {@link #flush} may be queued without one. A caller that finds
 * the pipeline idle and connected drives it for its own call, so nobody has to be woken. Otherwise
 * the pipeline's thread drives. It writes the next batch before it delivers the last, so Redis
 * works on one half of the callers while the other half runs. If little is in flight, or a reply is
 * slow to come, a caller writes what is queued rather than wait out that round trip.
 *
 * <p>The monitor guards the fields, and is held neither for I/O nor to complete a call. {@code
 * writing} is taken before it, and keeps the batches in flight in the order in which they were
 * written.
 */
final class Pipeline {
  private static final int MAX_QUEUED_WHILE_FAILING = 10_000;
  private static final long REDIAL_NANOS = 20_000_000;
  private static final long LOG_IN_AGAIN_NANOS = 500_000_000;

  /** Shorter than the time after which load balancers silently forget a connection. */
  private static final long IDLE_NANOS = 50_000_000_000L;

  private static final long QUERIES_IDLE_NANOS = 500_000_000;

  /** What a pipeline carries. */
  enum Use {
    COMMANDS,
    GRANTS,
    /** A call may outlive its deadline while the server keeps answering earlier ones. */
    RENEWALS,
    /**
     * Its failures are kept from the other pipelines, and its connection and thread end after use.
     */
    QUERIES
  }

  private enum Driver {
    NONE,
    CALLER,
    THREAD
  }

  private final Node node;
  private final Use use;
  private final long replyLimit;
  private final Connector connector;
  private final ReentrantLock writing = new ReentrantLock();
  private final Backlog backlog;

  private volatile Driver driver = Driver.NONE;
  private volatile boolean closed;
  private volatile @Nullable RedisConnection connection;
  private @Nullable Thread thread;
  private boolean failing;

  /**
   * Makes a pipeline with no thread and no connection yet.
   *
   * @param replyLimit how long a batch may be unanswered before the connection is given up
   */
  Pipeline(Node node, Use use, long replyLimit) {
    this.node = node;
    this.use = use;
    this.replyLimit = replyLimit;
    connector = new Connector(node, replyLimit, () -> node.stalled(this));
    backlog = new Backlog(this, node, use == Use.RENEWALS, replyLimit);
  }

  /** Returns false, having done nothing, if the pipeline is closed. */
  boolean submit(Call<?> call, Io io) {
    Runnable next;
    synchronized (this) {
      if (closed) {
        return false;
      } else if (failing && backlog.queued() >= MAX_QUEUED_WHILE_FAILING) {
        next = () -> call.completeExceptionally(Failures.ofFullQueue(node));
      } else {
        backlog.add(call);
        next = io == Io.BATCHED ? () -> {} : startSending(io);
      }
    }
    next.run();
    return true;
  }

  /** Sends the calls that were submitted as {@link Io#BATCHED}. */
  void flush(Io io) {
    Runnable next;
    synchronized (this) {
      next = closed || backlog.queued() == 0 ? () -> {} : startSending(io);
    }
    next.run();
  }

  /** Decides who writes what is queued. Returns what to do once the monitor has been left. */
  private Runnable startSending(Io io) {
    RedisConnection open = io == Io.CALLER && !IoThreads.isVirtual() ? connection : null;
    if (driver != Driver.NONE) {
      return open != null && backlog.maySendEarly(writing.isLocked())
          ? () -> write(open)
          : () -> {};
    } else if (open != null) {
      driver = Driver.CALLER;
      return () -> driveOnce(open);
    }
    Thread woken = passToThread();
    return () -> LockSupport.unpark(woken);
  }

  /** Fails what is overdue. Returns the time until something else will be, or {@code limit}. */
  long sweep(long now, long limit) {
    List<Call<?>> unsent = new ArrayList<>();
    List<Call<?>> unanswered = new ArrayList<>();
    RedisConnection silent;
    long next = connector.sweep(now, limit);
    synchronized (this) {
      closeIfObsolete();
      if (now - backlog.answeredAt() > (use == Use.QUERIES ? QUERIES_IDLE_NANOS : IDLE_NANOS)) {
        dropIfIdle();
      }
      if (isUnused()) {
        LockSupport.unpark(thread);
      }
      next = backlog.sweep(now, next, unsent, unanswered);
      silent = backlog.isSilent(now, replyLimit) ? connection : null;
    }
    if (silent != null) {
      broken(silent, Failures.ofTimeout(Kind.UNKNOWN, silent, replyLimit));
    }
    timeOut(unanswered, Kind.UNKNOWN);
    timeOut(unsent, Kind.NOT_RUN);
    return next;
  }

  /** Logs in again on the connection, in turn with the calls, unless it has this access token. */
  void renewLogin(byte[][] auth) {
    RedisConnection inUse = connection;
    RedisConnection open = inUse != null ? inUse : connector.spare();
    if (open == null || !open.lacks(auth)) {
      return;
    }
    open.setAccessToken(auth);
    Call<Object> call = Call.command(System.nanoTime() + replyLimit, Call.NO_SLOT, auth, ok -> ok);
    Futures.whenDone(
        call,
        (done, failure) -> {
          if (failure != null && StoreException.of(failure).worthRetrying()) {
            node.threads().after(LOG_IN_AGAIN_NANOS, () -> open.setAccessToken(null));
          }
        });
    submit(call, Io.BACKGROUND);
  }

  /** The connection that was last opened or tried, for messages. */
  RedisConnection latestConnection() {
    return connector.latest();
  }

  boolean isIdle() {
    return driver == Driver.NONE;
  }

  /** Whether the pipeline has a connection that is logged in and has not fallen silent. */
  synchronized boolean isUsable() {
    return (connection != null || connector.spare() != null)
        && !backlog.isSilent(System.nanoTime(), Connector.stallLimit(node.renewalLimit()));
  }

  /** Takes a connection that is logged in, unless the pipeline has one. */
  synchronized boolean adopt(RedisConnection loggedIn) {
    if (connection == null) {
      connector.keep(loggedIn);
    }
    return connection == null;
  }

  /** Sets an idle connection aside, so that the next call gets one that is known to work. */
  synchronized void dropIfIdle() {
    if (connection != null && driver == Driver.NONE) {
      if (use == Use.QUERIES) {
        connection.abort();
      } else {
        connector.setAside(connection);
      }
      connection = null;
    }
  }

  /** Closes a connection to an address that is no longer in use, once nothing is in flight. */
  synchronized void closeIfObsolete() {
    connector.closeIfObsolete();
    if (connection != null && connection.isObsolete() && backlog.oldest() == null) {
      connection.abort();
      connection = null;
    }
  }

  /** Closes the connection, failing what is in flight. What is queued gets a new one. */
  void drop(StoreException failure) {
    connector.dropSpare();
    RedisConnection open = connection;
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

  private void driveOnce(RedisConnection open) {
    Batch answered;
    try {
      write(open);
      answered = read(open);
    } finally {
      Thread woken;
      synchronized (this) {
        woken = stopIfIdle() ? null : passToThread();
      }
      LockSupport.unpark(woken);
    }
    if (answered != null) {
      deliver(open, answered);
    }
  }

  private @Nullable Thread passToThread() {
    if (thread == null && !closed) {
      Thread created = node.threads().create(use.name().toLowerCase(Locale.ROOT), this::run);
      created.start();
      thread = created;
    }
    driver = Driver.THREAD;
    return thread;
  }

  private synchronized boolean stopIfIdle() {
    boolean idle = backlog.isEmpty();
    if (idle) {
      driver = Driver.NONE;
    }
    return idle;
  }

  private synchronized boolean isUnused() {
    return use == Use.QUERIES && driver == Driver.NONE && connection == null;
  }

  private synchronized boolean endIfUnused() {
    boolean unused = isUnused();
    if (unused) {
      thread = null;
    }
    return unused;
  }

  private void run() {
    while (!closed) {
      if (use == Use.QUERIES && endIfUnused()) {
        return;
      } else if (driver != Driver.THREAD) {
        Thread.interrupted();
        LockSupport.park(this);
      } else if (!stopIfIdle()) {
        RedisConnection open = connection;
        try {
          if (open == null) {
            dial();
          } else if (open.isObsolete() && oldest(open) == null) {
            closeIfObsolete();
          } else {
            exchange(open);
          }
        } catch (RuntimeException | Error e) {
          // Say, the heap was full for a moment. Without this thread the pipeline would be dead.
          drop(Failures.ofBrokenConnection(node, e));
        }
      }
    }
  }

  private void exchange(RedisConnection open) {
    if (oldest(open) == null) {
      write(open);
    }
    Batch answered = read(open);
    if (answered != null) {
      // Go idle before waking a lone caller, so that it can do the I/O of its next call itself.
      if (answered.calls.size() > 1 || !stopIfIdle()) {
        write(open);
      }
      deliver(open, answered);
    }
  }

  /**
   * Waits for a caller that may still be writing to the old connection, which can be reused as the
   * spare.
   */
  @SuppressWarnings("LockNotBeforeTry") // The lock is only waited for.
  private void awaitLastWrite() {
    writing.lock();
    writing.unlock();
  }

  private void dial() {
    awaitLastWrite();
    try {
      RedisConnection fresh = connector.connect();
      synchronized (this) {
        connection = closed ? null : fresh;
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
        node.failed(this);
      }
      unsent.forEach(call -> call.completeExceptionally(failure));
      LockSupport.parkNanos(this, REDIAL_NANOS);
    }
  }

  void write(RedisConnection open) {
    List<Call<?>> late = new ArrayList<>();
    Throwable failure = null;
    writing.lock();
    try {
      Batch batch = nextBatch(open, late);
      if (batch != null) {
        batch.write(open, replyLimit);
      }
    } catch (RuntimeException | Error e) {
      open.abort();
      failure = e;
    } finally {
      writing.unlock();
    }
    if (failure != null) {
      broken(open, Failures.ofBrokenConnection(open, failure));
    }
    timeOut(late, Kind.NOT_RUN);
  }

  /** A caller that writes early may come after the driver has left, and nobody would read. */
  private synchronized @Nullable Batch nextBatch(RedisConnection open, List<Call<?>> late) {
    boolean mayWrite = driver != Driver.NONE && connection == open && !open.isObsolete();
    return mayWrite ? backlog.nextBatch(late) : null;
  }

  private @Nullable Batch read(RedisConnection open) {
    Batch batch = oldest(open);
    if (batch == null) {
      return null;
    }
    try {
      batch.read(open);
    } catch (RuntimeException | Error e) {
      open.abort();
      broken(open, Failures.ofBrokenConnection(open, e));
      return null;
    }
    synchronized (this) {
      if (connection != open) {
        return null;
      }
      backlog.answered();
      failing = false;
    }
    return batch;
  }

  private void deliver(RedisConnection open, Batch answered) {
    StoreException outOfSync = answered.deliver(open);
    if (outOfSync != null) {
      discard(open, outOfSync);
    }
  }

  private synchronized @Nullable Batch oldest(RedisConnection open) {
    return connection == open ? backlog.oldest() : null;
  }

  private void broken(RedisConnection open, StoreException failure) {
    if (connection == open) {
      // Drop the idle connections first, so that an immediate retry does not use a dead one.
      node.failed(this);
      discard(open, failure);
    }
  }

  private void discard(RedisConnection open, StoreException failure) {
    List<Batch> lost;
    synchronized (this) {
      if (connection != open) {
        return;
      }
      connection = null;
      failing = true;
      lost = backlog.takeInFlight();
    }
    open.abort();
    lost.forEach(batch -> batch.fail(failure));
  }

  private void timeOut(List<Call<?>> calls, Kind kind) {
    if (!calls.isEmpty()) {
      StoreException failure = Failures.ofTimeout(kind, connector.latest(), node.timeout());
      calls.forEach(call -> call.completeExceptionally(failure));
    }
  }
}
