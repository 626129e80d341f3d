package io.holdfast.internal.redis.topology;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.config.Sentinel;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.transport.Call;
import io.holdfast.internal.redis.transport.Dialer;
import io.holdfast.internal.redis.transport.Failures;
import io.holdfast.internal.redis.transport.Node;
import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.redis.transport.Subscription;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * One primary, which the sentinels name. All are asked every second, and at once when one of them
 * announces a failover.
 *
 * <p>Sentinels disagree during a failover, and one that is cut off goes on naming the old primary.
 * So an answer wins by its configuration epoch. Where epochs are equal or not readable, the primary
 * changes once no sentinel names it. A lower epoch is either old news or from sentinels that were
 * set up anew, so it is followed only if, besides, the primary is out of reach or has become a
 * replica.
 */
final class SentinelRouter extends DiscoveringRouter {
  private final String master;
  private final List<HostAndPort> sentinels;
  private final Dialer sentinelDialer;
  private final Subscription announcements;

  /** Changes nothing, since no lock has such a field, but a replica refuses it. */
  private final byte[][] emptyWrite;

  private final Set<Call<?>> probes = ConcurrentHashMap.newKeySet();

  /** What each sentinel that still answers said last. Its monitor also guards the epoch. */
  private final Map<HostAndPort, HostAndPort> views = new HashMap<>();

  private long epoch = -1;
  private volatile @Nullable HostAndPort primary;

  SentinelRouter(Settings settings, Dialer dialer, List<HostAndPort> sentinels, Sentinel own) {
    super(settings, dialer, SECONDS.toNanos(1));
    this.sentinels = sentinels;
    master = own.master();
    sentinelDialer = dialer.forSentinels(own);
    emptyWrite = Resp.words("HDEL", settings.prefix() + "probe", "holdfast-probe");
    // The sentinel that leads a failover says +switch-master only at its very end.
    byte[][] subscribe = Resp.words("SUBSCRIBE", "+switch-master", "+promoted-slave");
    announcements = new Subscription("sentinel", this, subscribe, new Watcher());
  }

  @Override
  public void start(Runnable onMove) {
    super.start(onMove);
    announcements.start();
  }

  @Override
  public @Nullable HostAndPort owner(int slot) {
    return primary;
  }

  @Override
  public List<HostAndPort> primaries() {
    HostAndPort known = primary;
    return known == null ? List.of() : List.of(known);
  }

  @Override
  public @Nullable HostAndPort publisher() {
    return primary;
  }

  @Override
  List<CompletableFuture<Void>> refresh(boolean urgent) {
    return sentinels.stream().map(this::ask).toList();
  }

  /** A primary that refuses the probe, say while it loads or lacks replicas, is still there. */
  @Override
  public void rejected(Node node, Call<?> call, JedisDataException error) {
    if (probes.contains(call) && !Failures.code(error).equals("READONLY")) {
      call.cancel(false);
    } else {
      super.rejected(node, call, error);
    }
  }

  @Override
  public void close() {
    announcements.close();
    super.close();
  }

  private CompletableFuture<Void> ask(HostAndPort sentinel) {
    Node node = node(sentinel, sentinelDialer);
    // In this order, the address is at least as new as the epoch.
    CompletableFuture<Long> itsEpoch =
        node.ask(Resp.words("SENTINEL", "MASTER", master), SentinelRouter::epochOf)
            .exceptionally(unreadable -> 0L);
    return node.ask(Resp.words("SENTINEL", "GET-MASTER-ADDR-BY-NAME", master), this::addressOf)
        .thenAcceptBoth(itsEpoch, (address, number) -> heard(sentinel, address, number))
        .whenComplete(
            (done, failure) -> {
              if (failure != null) {
                synchronized (views) {
                  views.remove(sentinel);
                }
              }
            });
  }

  private void heard(HostAndPort sentinel, HostAndPort address, long itsEpoch) {
    HostAndPort old;
    boolean disowned;
    boolean wins;
    synchronized (views) {
      views.put(sentinel, address);
      old = primary;
      disowned = !views.containsValue(old);
      wins = itsEpoch > epoch || (itsEpoch == epoch && disowned);
      if (wins) {
        epoch = itsEpoch;
        primary = address;
      }
    }
    if (wins) {
      moved(old, address);
    } else if (disowned && old != null) {
      ifPrimaryIsGone(() -> fallBack(old, address, itsEpoch));
    }
  }

  /**
   * Probes the primary, and runs the action if it cannot be reached or is a replica. A connection
   * that breaks under the probe proves neither; the next refresh probes again.
   */
  private void ifPrimaryIsGone(Runnable action) {
    Call<Object> probe = Call.command(deadline(), 0, emptyWrite, count -> count);
    probes.add(probe);
    Futures.whenDone(
        send(probe, false),
        (count, failure) -> {
          probes.remove(probe);
          if (failure != null && StoreException.of(failure).kind() == Kind.NOT_RUN) {
            action.run();
          }
        });
  }

  /** Follows a lower epoch, unless what the sentinels say has changed during the probe. */
  private void fallBack(HostAndPort old, HostAndPort address, long itsEpoch) {
    synchronized (views) {
      if (!old.equals(primary) || views.containsValue(old) || !views.containsValue(address)) {
        return;
      }
      epoch = itsEpoch;
      primary = address;
    }
    moved(old, address);
  }

  private void moved(@Nullable HostAndPort old, HostAndPort address) {
    if (!address.equals(old)) {
      if (old != null) {
        retire(old);
      }
      publisherMoved();
      found();
    }
  }

  private HostAndPort addressOf(Object reply) {
    if (!(reply instanceof List<?> pair)) {
      String message = "The sentinel knows no '" + master + "'; check holdfast.sentinel.master";
      throw new StoreException(Kind.REFUSED, message, null);
    }
    return new HostAndPort(Resp.text(pair.get(0)), Integer.parseInt(Resp.text(pair.get(1))));
  }

  private static long epochOf(Object reply) {
    List<?> fields = Resp.list(reply);
    for (int i = 0; i < fields.size(); i += 2) {
      if (Resp.text(fields.get(i)).equals("config-epoch")) {
        return Long.parseLong(Resp.text(fields.get(i + 1)));
      }
    }
    return 0;
  }

  /** Listens to one sentinel at a time. An announcement is only a reason to ask. */
  private final class Watcher implements Subscription.Handler {
    private int cursor;

    @Override
    public HostAndPort where() {
      cursor = (cursor + 1) % sentinels.size();
      return sentinels.get(cursor);
    }

    @Override
    public Node node(HostAndPort sentinel) {
      return SentinelRouter.this.node(sentinel, sentinelDialer);
    }

    @Override
    public void message(String channel, String text) {
      if (text.contains(master)) {
        refresh(true);
      }
    }
  }
}
