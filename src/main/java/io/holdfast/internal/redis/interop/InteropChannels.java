package io.holdfast.internal.redis.interop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.internal.redis.topology.Router;
import io.holdfast.internal.redis.transport.Node;
import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.redis.transport.Subscription;
import io.holdfast.internal.store.Listener;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * Listens to Redisson's channels for the names on which this client waits behind it.
 *
 * <p>Such waiters also poll, so nothing here has to be complete. Each poll renews the name's watch,
 * and a sweep ends the watches that were not renewed. A primary has a connection while it has
 * watches, since sharded channels are heard only there. Only the timer's thread changes either.
 *
 * <p>The waiters poll every 1 to 43 ms, because Redisson's fair and spin locks announce nothing on
 * these channels.
 */
final class InteropChannels {
  private static final long SWEEP_NANOS = MILLISECONDS.toNanos(500);

  /** Together these keep what is written small enough never to block the timer's thread. */
  private static final int MAX_WATCHES = 128;

  private static final int MAX_TAG_LENGTH = 200;

  private static final String PLAIN = "redisson_lock__channel:";
  private static final String READ_WRITE = "redisson_rwlock:";

  /** Lets {@code redisson.lua} tell Holdfast's subscriptions from those of Redisson's waiters. */
  private static final String MARKER = "redisson_holdfast:";

  private static final class Watch {
    final String name;
    final String tag;
    final HostAndPort primary;
    volatile boolean renewed = true;

    Watch(String name, String tag, HostAndPort primary) {
      this.name = name;
      this.tag = tag;
      this.primary = primary;
    }
  }

  private final Router router;
  private final boolean sharded;
  private final String client;
  private final Listener listener;
  private final Map<String, Watch> watchesByTag = new ConcurrentHashMap<>();

  // Guarded by this.
  private final Map<HostAndPort, Subscription> connections = new HashMap<>();
  private boolean closed;

  InteropChannels(Router router, boolean sharded, String client, Listener listener) {
    this.router = router;
    this.sharded = sharded;
    this.client = client;
    this.listener = listener;
  }

  void watch(String name, String tag, int slot) {
    HostAndPort primary = router.owner(slot);
    Watch known = watchesByTag.get(tag);
    if (known != null) {
      // If the slot has moved, the watch lapses and a later poll starts one in the right place.
      if (known.primary.equals(primary)) {
        known.renewed = true;
      }
    } else if (primary != null && hasRoom() && tag.length() <= MAX_TAG_LENGTH) {
      router.threads().after(0, () -> begin(new Watch(name, tag, primary)));
    }
  }

  synchronized void close() {
    closed = true;
    connections.values().forEach(Subscription::close);
  }

  private boolean hasRoom() {
    return watchesByTag.size() < MAX_WATCHES;
  }

  private synchronized void begin(Watch watch) {
    if (closed || !hasRoom() || watchesByTag.putIfAbsent(watch.tag, watch) != null) {
      return;
    }
    if (connections.isEmpty()) {
      router.threads().after(SWEEP_NANOS, this::sweep);
    }
    connections.computeIfAbsent(watch.primary, this::connect);
    send("SUBSCRIBE", watch);
  }

  private Subscription connect(HostAndPort primary) {
    // Nothing is published here. The connection stays in subscribed mode as watches come and go.
    byte[][] anchor = Resp.words("SUBSCRIBE", MARKER + client);
    Subscription connection =
        new Subscription("redisson", router, anchor, new ChannelHandler(primary));
    connection.start();
    return connection;
  }

  private synchronized void sweep() {
    for (Watch watch : List.copyOf(watchesByTag.values())) {
      if (watch.renewed) {
        watch.renewed = false;
      } else {
        watchesByTag.remove(watch.tag);
        send("UNSUBSCRIBE", watch);
      }
    }
    for (var connection : Map.copyOf(connections).entrySet()) {
      if (watchesByTag.values().stream().noneMatch(w -> w.primary.equals(connection.getKey()))) {
        connections.remove(connection.getKey());
        connection.getValue().close();
      }
    }
    if (!connections.isEmpty()) {
      router.threads().after(SWEEP_NANOS, this::sweep);
    }
  }

  private synchronized void subscribeAll(HostAndPort primary) {
    for (Watch watch : watchesByTag.values()) {
      if (watch.primary.equals(primary)) {
        send("SUBSCRIBE", watch);
      }
    }
  }

  /** In a cluster, Redisson's settings and Redis's version decide which kind of channel it uses. */
  private void send(String verb, Watch watch) {
    Subscription connection = connections.get(watch.primary);
    if (connection != null) {
      String tag = watch.tag;
      connection.send(Resp.words(verb, PLAIN + tag, READ_WRITE + tag, MARKER + tag));
      if (sharded) {
        connection.send(Resp.words("S" + verb, PLAIN + tag, READ_WRITE + tag, MARKER + tag));
      }
    }
  }

  private final class ChannelHandler implements Subscription.Handler {
    private final HostAndPort primary;

    ChannelHandler(HostAndPort primary) {
      this.primary = primary;
    }

    @Override
    public @Nullable HostAndPort where() {
      return primary;
    }

    @Override
    public Node node(HostAndPort address) {
      return router.node(address);
    }

    @Override
    public void subscribed() {
      router.threads().after(0, () -> subscribeAll(primary));
    }

    @Override
    public void message(String channel, String text) {
      Watch watch = watchesByTag.get(channel.substring(channel.indexOf(':') + 1));
      if (watch != null) {
        listener.changed(watch.name);
      }
    }
  }
}
