package io.holdfast.simulation;

import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.majority.MajorityStore;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** One node's side of the network: it opens the manager's store, and can be cut off. */
final class Network {
  /** How long a majority store waits for requests that are under way when it closes. */
  static final long CLOSING_GRACE = 100 * Time.MILLI;

  private final World world;
  private final Node node;
  private final List<Link> links = new ArrayList<>();
  private final long[] cutUntil;
  private boolean refuses;
  private long congestedUntil;
  private long congestion;

  Network(World world, Node node) {
    this.world = world;
    this.node = node;
    cutUntil = new long[world.plan.servers()];
    Arrays.fill(cutUntil, Time.LONG_AGO);
  }

  Store open(String client, Listener listener, Timers timers) {
    world.trace.alias(client, node.name);
    if (!world.plan.isRedlock()) {
      return connect(world.servers.get(0), client, listener);
    }
    List<Function<Listener, Server>> members = new ArrayList<>();
    for (Redis server : world.servers) {
      members.add(messages -> connect(server, client, messages));
    }
    Duration timeout = Duration.ofNanos(node.config.timeout());
    return closingInSimulatedTime(new MajorityStore(members, listener, timers, timeout));
  }

  private Link connect(Redis server, String client, Listener listener) {
    Link link = new Link(world, node, server, client, listener);
    links.add(link);
    return link;
  }

  /** Drops all traffic with the server, or else refuses connections to it. */
  void cut(Redis server, long until, boolean refuse) {
    cutUntil[server.index] = Math.max(cutUntil[server.index], until);
    refuses = refuse;
    // A phase lasts while events are left, and must not end before the cut does.
    world.events.after(until - world.now(), null, () -> {});
    node.disturbUntil(until);
    for (Link link : links) {
      if (link.server == server) {
        link.subscriber.reconnectAt(until);
      }
    }
  }

  void congest(long until, long longestDelay) {
    congestedUntil = until;
    congestion = longestDelay;
    node.disturbUntil(until + longestDelay);
  }

  /** The time that one way takes, unless a fault strikes that one request or reply. */
  long latency(Dice dice) {
    long usual = dice.between(world.plan.latency() / 4, world.plan.latency());
    return world.now() < congestedUntil ? usual + dice.nextLong(congestion) : usual;
  }

  boolean isCut(Redis server) {
    return world.now() < cutUntil[server.index];
  }

  boolean wasCutSince(long time) {
    return Arrays.stream(cutUntil).anyMatch(until -> until > time);
  }

  boolean refuses(Redis server) {
    return refuses && isCut(server);
  }

  boolean hasOpenConnection() {
    return links.stream().anyMatch(Link::isOpen);
  }

  /**
   * {@link MajorityStore#close} waits on the real clock. So the wait is done here beforehand, and
   * an interrupt cuts the real one short.
   */
  private Store closingInSimulatedTime(Store store) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (!method.getName().equals("close")) {
            return method.invoke(store, arguments);
          }
          boolean interrupted = Thread.interrupted();
          long end = world.now() + CLOSING_GRACE;
          while (world.now() < end && links.stream().anyMatch(Link::isWaiting)) {
            world.parking.park(node, end - world.now());
          }
          Thread.currentThread().interrupt();
          store.close();
          if (!interrupted) {
            Thread.interrupted();
          }
          return null;
        };
    return (Store)
        Proxy.newProxyInstance(Store.class.getClassLoader(), new Class<?>[] {Store.class}, handler);
  }
}
