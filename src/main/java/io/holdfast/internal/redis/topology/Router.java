package io.holdfast.internal.redis.topology;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.config.Endpoint;
import io.holdfast.internal.config.Sentinel;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.config.Topology;
import io.holdfast.internal.redis.transport.Call;
import io.holdfast.internal.redis.transport.Dialer;
import io.holdfast.internal.redis.transport.Failures;
import io.holdfast.internal.redis.transport.IoThreads;
import io.holdfast.internal.redis.transport.Node;
import io.holdfast.internal.redis.transport.Routing;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * Gets a call to the right node within its deadline. A subclass knows one topology.
 *
 * <p>A call is sent a second time only after a reply that says it did not run. Deadlines are kept
 * by one sweep over the pipelines, which sleeps no longer than the shortest limit that a new call
 * can have, so that making a call neither sets a timer nor wakes a thread.
 */
public abstract class Router implements Routing {
  private static final long MIN_SWEEP_NANOS = MILLISECONDS.toNanos(2);
  private static final long MAX_SWEEP_NANOS = MILLISECONDS.toNanos(200);
  private static final long PAUSE_NANOS = MILLISECONDS.toNanos(20);

  private final IoThreads threads = new IoThreads();
  private final Dialer dialer;
  private final long timeout;
  private final long renewalLimit;
  private final int acks;
  private final Map<HostAndPort, Node> nodes = new ConcurrentHashMap<>();
  private final Set<Call<?>> postponed = ConcurrentHashMap.newKeySet();
  private volatile Runnable onMove = () -> {};
  private volatile boolean closed;

  Router(Settings settings, Dialer dialer) {
    this.dialer = dialer;
    timeout = settings.timeout().toNanos();
    renewalLimit =
        Math.min(timeout, Math.max(settings.lease().toNanos() / 4, SHORTEST_RENEWAL_LIMIT));
    acks = settings.replicaAcks();
  }

  /** The router for the topology in the settings. It does nothing before {@link #start}. */
  public static Router create(Settings settings, List<Endpoint> endpoints, Dialer dialer) {
    List<HostAndPort> addresses = new ArrayList<>();
    for (Endpoint endpoint : endpoints) {
      HostAndPort address = new HostAndPort(endpoint.host(), endpoint.port());
      if (!addresses.contains(address)) {
        addresses.add(address);
      }
    }
    Sentinel sentinel = settings.sentinel();
    if (sentinel != null) {
      return new SentinelRouter(settings, dialer, addresses, sentinel);
    }
    return settings.topology() == Topology.CLUSTER
        ? new ClusterRouter(settings, dialer, addresses)
        : new StandaloneRouter(settings, dialer, addresses.get(0));
  }

  /** The primary that has the slot, or null until {@link #discovered} has completed. */
  public abstract @Nullable HostAndPort owner(int slot);

  /** Every primary, once {@link #discovered} has completed. */
  public abstract List<HostAndPort> primaries();

  /** Where to subscribe next, or null if that is not known yet. Takes no lock. */
  public abstract @Nullable HostAndPort publisher();

  /** Completes once the primaries are known, or fails within the timeout. */
  public abstract CompletableFuture<Void> discovered();

  /** Whether slots are spread over nodes, so that all keys of a script must be in one slot. */
  public boolean isCluster() {
    return false;
  }

  /** Called at each sweep. */
  abstract void tick(long now);

  /** Starts the work in the background. {@code onMove} runs when the publisher has changed. */
  public void start(Runnable onMove) {
    this.onMove = onMove;
    sweepAfter(0);
  }

  @Override
  public final IoThreads threads() {
    return threads;
  }

  @Override
  public final long timeout() {
    return timeout;
  }

  @Override
  public final long renewalLimit() {
    return renewalLimit;
  }

  /** The deadline of an operation that starts now. */
  public final long deadline() {
    return System.nanoTime() + timeout;
  }

  public final <T> Call<T> send(Call<T> call) {
    return send(call, Io.BACKGROUND);
  }

  public final <T> Call<T> send(Call<T> call, Io io) {
    route(call, io);
    return call;
  }

  /** A caller that waited for one node of a cluster would keep the others waiting. */
  public final void flush(Io io) {
    nodes.values().forEach(node -> node.flush(isCluster() ? Io.BACKGROUND : io));
  }

  private void route(Call<?> call, Io io) {
    HostAndPort owner = owner(call.slot);
    if (closed) {
      call.completeExceptionally(Failures.closed(Kind.NOT_RUN));
    } else if (owner != null) {
      primary(owner, call.slot).submit(call, io);
    } else {
      Futures.whenDone(
          discovered(),
          (known, failure) -> {
            if (failure == null) {
              route(call, Io.BACKGROUND);
            } else {
              call.completeExceptionally(StoreException.of(failure));
            }
          });
    }
  }

  @Override
  public final void reroute(Call<?> call) {
    call.setAsking(false);
    if (call.slot != Call.NO_SLOT) {
      route(call, Io.BACKGROUND);
    } else {
      String message = closed ? "The lock manager is closed" : "The server is no longer in use";
      call.completeExceptionally(new StoreException(Kind.NOT_RUN, message, null));
    }
  }

  /** Reroutes the call after a pause, or fails it if its deadline would pass meanwhile. */
  final void postpone(Call<?> call, long nanos, StoreException reason) {
    Runnable resume =
        () -> {
          if (postponed.remove(call)) {
            reroute(call);
          }
        };
    postponed.add(call);
    if (call.nanosLeft() <= 2 * nanos || !threads.after(nanos, resume)) {
      postponed.remove(call);
      call.completeExceptionally(reason);
    }
  }

  @Override
  public void rejected(Node node, Call<?> call, JedisDataException error) {
    if (Failures.code(error).equals("MOVED")) {
      String message = node.address + " is part of a cluster; set holdfast.topology=cluster";
      call.completeExceptionally(new StoreException(Kind.REFUSED, message, null));
    } else {
      call.completeExceptionally(Failures.ofReply(node, call, error));
    }
  }

  public final Node node(HostAndPort address) {
    return node(address, dialer);
  }

  final Node node(HostAndPort address, Dialer through) {
    Node node = nodes.get(address);
    if (node == null) {
      node = nodes.computeIfAbsent(address, key -> new Node(this, key, through, acks));
      if (closed) {
        node.close(Failures.closed(Kind.UNKNOWN));
      }
    }
    return node;
  }

  /** From the slot's node or, while that is not known, from any node that was asked for it. */
  public final String setUpAdvice(int slot) {
    HostAndPort owner = owner(slot);
    for (Node node : nodes.values()) {
      String advice = node.setUpAdvice();
      if (!advice.isEmpty() && (owner == null || owner.equals(node.address))) {
        return advice;
      }
    }
    return "";
  }

  final Set<HostAndPort> addressesInUse() {
    return Set.copyOf(nodes.keySet());
  }

  /** Closes the connections to a node, whose unsent calls go to wherever they now belong. */
  final void retire(HostAndPort address) {
    Node node = nodes.remove(address);
    if (node != null) {
      node.close(new StoreException(Kind.UNKNOWN, address + " is no longer a primary", null));
    }
  }

  final void publisherMoved() {
    onMove.run();
  }

  public void close() {
    closed = true;
    nodes.values().forEach(node -> node.close(Failures.closed(Kind.UNKNOWN)));
    dialer.close();
    threads.close();
    postponed.forEach(this::reroute);
  }

  /**
   * The node of a slot's owner. If it has just been replaced, it is closed, and so reroutes its
   * calls.
   */
  private Node primary(HostAndPort owner, int slot) {
    Node node = node(owner);
    if (!owner.equals(owner(slot)) && !primaries().contains(owner)) {
      retire(owner);
    }
    return node;
  }

  private void sweepAfter(long nanos) {
    long due = System.nanoTime() + nanos;
    threads.after(
        nanos,
        () -> {
          if (System.nanoTime() - due < PAUSE_NANOS) {
            sweep();
          } else {
            // This JVM stood still, so replies that came in time may not have been read yet.
            threads.after(PAUSE_NANOS, this::sweep);
          }
        });
  }

  private void sweep() {
    long now = System.nanoTime();
    long next = Math.min(MAX_SWEEP_NANOS, renewalLimit);
    try {
      for (Node node : nodes.values()) {
        next = node.sweep(now, next);
      }
      tick(now);
    } finally {
      sweepAfter(Math.max(now + next - System.nanoTime(), MIN_SWEEP_NANOS));
    }
  }
}
