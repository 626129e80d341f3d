package io.holdfast.internal.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * A connection that stays subscribed, and its thread. It is pinged every second, and replaced when
 * it breaks or two pings in a row meet silence.
 */
final class Subscription {
  private static final System.Logger LOG = System.getLogger(Subscription.class.getName());
  private static final byte[][] PING = Resp.words("PING");
  private static final List<String> MESSAGES = List.of("message", "smessage");
  private static final long PING_NANOS = SECONDS.toNanos(1);
  private static final int MAX_SILENT_PINGS = 2;
  private static final long FIRST_PAUSE_NANOS = MILLISECONDS.toNanos(20);
  private static final long LONGEST_PAUSE_NANOS = SECONDS.toNanos(1);
  private static final long DENIED_PAUSE_NANOS = SECONDS.toNanos(30);

  /** Called on the subscription's thread. */
  interface Handler {
    /** Where to connect next, or null to wait for {@link Subscription#move}. Takes no lock. */
    @Nullable HostAndPort where();

    void message(String channel, String text);

    default void subscribed() {}

    default void lost(HostAndPort address) {}

    default void denied(HostAndPort address, JedisDataException error) {}
  }

  private final IoThreads threads;
  private final long timeout;
  private final Dialer dialer;
  private final byte[][] command;
  private final Handler handler;
  private final Thread thread;

  /** Counted, not timed, so that a pause of this JVM is not taken for the server's silence. */
  private final AtomicInteger silentPings = new AtomicInteger();

  private @Nullable Wire wire;
  private volatile @Nullable Wire subscribed;
  private volatile boolean closed;
  private long pause = FIRST_PAUSE_NANOS;

  Subscription(
      String name,
      IoThreads threads,
      long timeout,
      Dialer dialer,
      byte[][] command,
      Handler handler) {
    this.threads = threads;
    this.timeout = timeout;
    this.dialer = dialer;
    this.command = command;
    this.handler = handler;
    thread = threads.create(name, this::run);
  }

  void start() {
    thread.start();
    threads.after(PING_NANOS, this::ping);
  }

  boolean isSubscribed() {
    return subscribed != null;
  }

  /** Sends a command, if subscribed, and ignores its reply. Only for the timer's thread. */
  void send(byte[][] words) {
    Wire open = subscribed;
    if (open != null) {
      try {
        open.write(words);
        open.flush();
      } catch (IOException e) {
        open.abort();
      }
    }
  }

  /** Leaves the present server, and asks the handler again where to go. */
  synchronized void move() {
    if (wire != null) {
      wire.abort();
    }
    LockSupport.unpark(thread);
  }

  synchronized void close() {
    closed = true;
    move();
  }

  private void run() {
    while (true) {
      Wire fresh = new Wire();
      HostAndPort address;
      synchronized (this) {
        if (closed) {
          return;
        }
        address = handler.where();
        wire = fresh;
        silentPings.set(0);
      }
      if (address != null && dialer.open(fresh, address) == null) {
        listen(fresh, address);
      }
      Thread.interrupted();
      if (!closed) {
        LockSupport.parkNanos(this, pause);
      }
      pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
    }
  }

  private void listen(Wire open, HostAndPort address) {
    try {
      open.write(command);
      open.flush();
      if (open.read() instanceof JedisDataException error) {
        if (Failures.isDenial(error)) {
          pause = DENIED_PAUSE_NANOS;
          handler.denied(address, error);
        }
        return;
      }
      pause = FIRST_PAUSE_NANOS;
      silentPings.set(0);
      subscribed = open;
      handler.subscribed();
      while (!closed) {
        Object frame = open.read();
        silentPings.set(0);
        if (frame instanceof List<?> parts && MESSAGES.contains(Resp.text(parts.get(0)))) {
          handler.message(Resp.text(parts.get(1)), Resp.text(parts.get(2)));
        }
      }
    } catch (IOException | RuntimeException | Error e) {
      LOG.log(Level.DEBUG, () -> "The subscription at " + address + " ended", e);
    } finally {
      open.abort();
      if (subscribed != null) {
        subscribed = null;
        handler.lost(address);
      }
    }
  }

  private void ping() {
    if (closed) {
      return;
    }
    threads.after(PING_NANOS, this::ping);
    Wire open = subscribed;
    long allowed = open != null ? MAX_SILENT_PINGS : timeout / PING_NANOS + 1;
    if (silentPings.incrementAndGet() > allowed) {
      synchronized (this) {
        if (wire != null) {
          wire.abort();
        }
      }
    } else {
      send(PING);
    }
  }
}
