package io.holdfast.internal.redis.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.internal.store.StoreException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * Gets one pipeline its next connection, within a time limit.
 *
 * <p>Where logging in runs the application's code, which may stall, a connection that is logged in
 * is not thrown away on suspicion. It is kept as the <em>spare</em>, and used again if it answers a
 * ping. The monitor guards the fields, and is not held for I/O.
 */
final class Connector {
  private static final byte[][] PING = Resp.words("PING");
  private static final long MAX_STALL_NANOS = MILLISECONDS.toNanos(500);

  private final Node node;
  private final long replyLimit;
  private final Runnable whileStalled;

  private volatile RedisConnection latest;
  private @Nullable RedisConnection dialing;
  private @Nullable RedisConnection spare;
  private long dialedAt;
  private int slowDials;
  private boolean closed;

  /**
   * Makes a connector that has no connection yet.
   *
   * @param whileStalled runs every few milliseconds while a login that involves the application's
   *     code is slow, and once when it has failed
   */
  Connector(Node node, long replyLimit, Runnable whileStalled) {
    this.node = node;
    this.replyLimit = replyLimit;
    this.whileStalled = whileStalled;
    latest = new RedisConnection(node.address.toString());
  }

  /** How long a login or a reply may take before another connection is tried. */
  static long stallLimit(long replyLimit) {
    return Math.min(replyLimit / 2, MAX_STALL_NANOS);
  }

  /** The connection that was last opened or tried, for messages. */
  RedisConnection latest() {
    return latest;
  }

  /**
   * Returns a connection that is logged in, or null if the caller should ask again.
   *
   * @throws StoreException if there is none to be had
   */
  @Nullable RedisConnection connect() {
    RedisConnection kept = spare();
    if (kept == null) {
      return dial();
    }
    latest = kept;
    boolean alive = answers(kept);
    synchronized (this) {
      spare = spare == kept ? null : spare;
    }
    if (!alive) {
      kept.abort();
    }
    return kept.isAborted() ? null : kept;
  }

  /** Takes an idle connection that may be dead, and closes it if another is sure to be had. */
  void setAside(RedisConnection idle) {
    if (node.runsApplicationCode()) {
      keep(idle);
    } else {
      idle.abort();
    }
  }

  /** Makes this connection the spare, and gives up a login that is under way. */
  synchronized void keep(RedisConnection loggedIn) {
    if (closed || spare != null) {
      loggedIn.abort();
      return;
    }
    spare = loggedIn;
    if (dialing != null) {
      dialing.abort();
    }
  }

  synchronized @Nullable RedisConnection spare() {
    return spare;
  }

  synchronized void dropSpare() {
    if (spare != null) {
      spare.abort();
      spare = null;
    }
  }

  synchronized void closeIfObsolete() {
    if (spare != null && spare.isObsolete()) {
      dropSpare();
    }
    if (dialing != null && dialing.isObsolete()) {
      dialing.abort();
    }
  }

  /** Ends a login that is overdue. Returns the time until one will be, or {@code limit}. */
  synchronized long sweep(long now, long limit) {
    if (dialing == null || dialing.isAborted()) {
      return limit;
    }
    // After three handshakes that took too long, they may be slow rather than lost.
    long left = dialedAt + (slowDials < 3 ? dialLimit() : node.timeout()) - now;
    if (left > 0) {
      return Math.min(limit, left);
    }
    slowDials++;
    dialing.expire();
    return limit;
  }

  /** A login takes several round trips, so the limit for a short lease's one reply is too tight. */
  private long dialLimit() {
    return Math.max(replyLimit, node.renewalLimit());
  }

  synchronized void close() {
    closed = true;
    dropSpare();
    if (dialing != null) {
      dialing.abort();
    }
  }

  private @Nullable RedisConnection dial() {
    RedisConnection fresh = new RedisConnection(node.toString());
    long start = System.nanoTime();
    synchronized (this) {
      if (closed || spare != null) {
        return null;
      }
      dialing = fresh;
      dialedAt = start;
    }
    latest = fresh;
    StoreException failure =
        node.open(
            fresh,
            () -> {
              if (System.nanoTime() - start > ownStallLimit()) {
                whileStalled.run();
              }
            });
    synchronized (this) {
      dialing = null;
      slowDials = failure == null ? 0 : slowDials;
      if (spare != null || fresh.isObsolete()) {
        fresh.abort();
        return null;
      }
    }
    if (failure == null) {
      return fresh.isAborted() ? null : fresh;
    }
    if (node.runsApplicationCode()) {
      whileStalled.run();
    }
    throw failure;
  }

  /** The {@link #stallLimit} of renewals, which is shorter on a pipeline for short leases. */
  private long ownStallLimit() {
    return stallLimit(Math.min(replyLimit, node.renewalLimit()));
  }

  private boolean answers(RedisConnection connection) {
    AtomicBoolean settled = new AtomicBoolean();
    Runnable giveUp =
        () -> {
          if (settled.compareAndSet(false, true)) {
            connection.abort();
          }
        };
    node.threads().after(ownStallLimit(), giveUp);
    try {
      connection.write(PING);
      connection.flush();
      boolean loggedOut =
          connection.read() instanceof JedisDataException error
              && Failures.code(error).equals("NOAUTH");
      return settled.compareAndSet(false, true) && !loggedOut;
    } catch (RuntimeException e) {
      return false;
    }
  }
}
