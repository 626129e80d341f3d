package io.holdfast.internal.redis.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * A connection that stays subscribed, and its thread. It is pinged every second, and replaced when
 * it breaks or two pings in a row meet silence.
 */
public final class Subscription {
  private static final byte[][] PING = Resp.words("PING");
  private static final byte[][] UNSUBSCRIBE = Resp.words("UNSUBSCRIBE");
  private static final List<String> MESSAGES = List.of("message", "smessage");
  private static final long PING_NANOS = SECONDS.toNanos(1);
  private static final int MAX_SILENT_PINGS = 2;
  private static final int CLOSURES_FOR_DENIAL = 3;
  private static final long FIRST_PAUSE_NANOS = MILLISECONDS.toNanos(20);
  private static final long LONGEST_PAUSE_NANOS = SECONDS.toNanos(1);
  private static final long DENIED_PAUSE_NANOS = SECONDS.toNanos(30);

  /** Called on the subscription's thread. */
  public interface Handler {
    /** Where to connect next, or null to wait for {@link Subscription#move}. Takes no lock. */
    @Nullable HostAndPort where();

    /** The node at an address that {@link #where} gave. */
    Node node(HostAndPort address);

    void message(String channel, String text);

    /** Whether one {@code UNSUBSCRIBE} makes the connection fit for commands. */
    default boolean mayHandOver() {
      return false;
    }

    default void subscribed() {}

    default void lost(Node node) {}

    /** A command without which subscribing is of no use. It is tried first. */
    default byte @Nullable [][] prerequisite() {
      return null;
    }

    /** {@code refusal} names the command, and says what the server did. */
    default void denied(HostAndPort address, String refusal) {}
  }

  private final IoThreads threads;
  private final long timeout;
  private final byte[][] command;
  private final Handler handler;
  private final Thread thread;

  /** Counted, not timed, so that a pause of this JVM is not taken for the server's silence. */
  private final AtomicInteger silentPings = new AtomicInteger();

  private @Nullable RedisConnection connection;
  private volatile @Nullable RedisConnection subscribed;
  private volatile boolean closed;

  /** Who gets the connection once it has unsubscribed. Nothing is sent on it meanwhile. */
  private volatile @Nullable Consumer<RedisConnection> recipient;

  /** The last connection that was told to unsubscribe. Only for the timer's thread. */
  private @Nullable RedisConnection handedOver;

  private long pause = FIRST_PAUSE_NANOS;

  /** How many connections in a row have logged in, and were closed when they tried to subscribe. */
  private int closures;

  public Subscription(String name, Routing router, byte[][] command, Handler handler) {
    threads = router.threads();
    timeout = router.timeout();
    this.command = command;
    this.handler = handler;
    thread = threads.create(name, this::run);
  }

  public void start() {
    thread.start();
    threads.after(PING_NANOS, this::ping);
  }

  public boolean isSubscribed() {
    return subscribed != null;
  }

  /** Sends a command, if subscribed, and ignores its reply. Only for the timer's thread. */
  public void send(byte[][] words) {
    RedisConnection open = subscribed;
    if (open != null && (recipient == null || open != handedOver)) {
      write(open, words);
    }
  }

  /** Unsubscribes and passes the connection on, if the server allows that. Waiters then poll. */
  void handOver(Consumer<RedisConnection> to) {
    threads.after(
        0,
        () -> {
          RedisConnection open = subscribed;
          if (open != null && open != handedOver && handler.mayHandOver()) {
            handedOver = open;
            recipient = to;
            // The recipient writes to the same buffer, so it must not begin before this has ended.
            synchronized (this) {
              write(open, UNSUBSCRIBE);
            }
          }
        });
  }

  /** A subscribed connection cannot log in again, so a new one takes its place. */
  synchronized void renewLogin(byte[][] auth) {
    RedisConnection open = subscribed;
    if (open != null && open.lacks(auth) && recipient == null) {
      move();
    }
  }

  synchronized void closeIfObsolete() {
    if (connection != null && connection.isObsolete()) {
      move();
    }
  }

  /** Leaves the present server, and asks the handler again where to go. */
  public synchronized void move() {
    if (connection != null) {
      connection.abort();
    }
    LockSupport.unpark(thread);
  }

  public synchronized void close() {
    closed = true;
    move();
  }

  private void run() {
    while (true) {
      RedisConnection fresh = new RedisConnection("the server");
      HostAndPort address;
      synchronized (this) {
        if (closed) {
          return;
        }
        address = handler.where();
        connection = fresh;
        silentPings.set(0);
      }
      if (address != null) {
        Node node = handler.node(address);
        node.subscriptions.add(this);
        if (node.open(fresh, () -> {}) == null) {
          listen(fresh, node);
        } else {
          closures = 0;
        }
        node.subscriptions.remove(this);
      }
      Thread.interrupted();
      if (!closed) {
        LockSupport.parkNanos(this, pause);
      }
      pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
    }
  }

  private void listen(RedisConnection open, Node node) {
    Consumer<RedisConnection> next = null;
    try {
      byte[][] first = handler.prerequisite();
      if ((first != null && !isAllowed(open, node, first)) || !isAllowed(open, node, command)) {
        return;
      }
      closures = 0;
      pause = FIRST_PAUSE_NANOS;
      silentPings.set(0);
      recipient = null;
      subscribed = open;
      handler.subscribed();
      next = readMessages(open);
    } catch (RuntimeException | Error e) {
      threads.log(Subscription.class).log(Level.DEBUG, "The subscription at " + open + " ended", e);
    } finally {
      boolean wasSubscribed = subscribed != null;
      synchronized (this) {
        subscribed = null;
        connection = null;
      }
      if (next != null) {
        next.accept(open);
      } else {
        open.abort();
        if (wasSubscribed && !open.isObsolete()) {
          handler.lost(node);
        }
      }
    }
  }

  private boolean isAllowed(RedisConnection open, Node node, byte[][] words) {
    String refusal;
    try {
      open.write(words);
      open.flush();
      if (!(open.read() instanceof JedisDataException error)) {
        return true;
      } else if (!Failures.isDenial(error)) {
        return false;
      }
      refusal = Resp.text(words[0]) + ": " + Failures.quote(error);
    } catch (JedisConnectionException e) {
      if (open.isAborted() || ++closures < CLOSURES_FOR_DENIAL) {
        return false;
      }
      refusal = "pub/sub by closing the connection, as some proxies do";
    }
    pause = DENIED_PAUSE_NANOS;
    handler.denied(node.address, refusal);
    return false;
  }

  /**
   * Returns the recipient if the connection has unsubscribed for it, or null if it is to be closed.
   */
  private @Nullable Consumer<RedisConnection> readMessages(RedisConnection open) {
    while (!closed && !open.isObsolete()) {
      Object frame = open.read();
      silentPings.set(0);
      if (frame instanceof JedisDataException) {
        recipient = null;
      } else if (frame instanceof List<?> parts) {
        String kind = Resp.text(parts.get(0));
        if (MESSAGES.contains(kind)) {
          handler.message(Resp.text(parts.get(1)), Resp.text(parts.get(2)));
        } else if (kind.equals("unsubscribe") && handler.mayHandOver()) {
          return recipient;
        }
      }
    }
    return null;
  }

  private static void write(RedisConnection open, byte[][] words) {
    try {
      open.write(words);
      open.flush();
    } catch (RuntimeException e) {
      open.abort();
    }
  }

  private void ping() {
    if (closed) {
      return;
    }
    threads.after(PING_NANOS, this::ping);
    RedisConnection open = subscribed;
    long allowed = open != null ? MAX_SILENT_PINGS : timeout / PING_NANOS + 1;
    if (silentPings.incrementAndGet() > allowed) {
      synchronized (this) {
        if (connection != null) {
          connection.expire();
        }
      }
    } else {
      send(PING);
    }
  }
}
