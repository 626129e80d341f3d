package io.holdfast.internal.redis.topology;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.internal.config.Sentinel;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.transport.Dialer;
import io.holdfast.internal.redis.transport.Node;
import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.redis.transport.Subscription;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * One primary, which the sentinels name. All are asked every second, and at once when one of them
 * announces a failover.
 *
 * <p>Sentinels disagree during a failover, and one that is cut off goes on naming the old primary.
 * So an answer wins by its configuration epoch. Where epochs cannot decide, because they are not
 * readable or the sentinels were set up anew, the primary changes once no sentinel names it.
 */
final class SentinelRouter extends DiscoveringRouter {
  private final String master;
  private final List<HostAndPort> sentinels;
  private final Dialer sentinelDialer;
  private final Subscription announcements;

  /** What each sentinel that still answers said last. Its monitor also guards the epoch. */
  private final Map<HostAndPort, HostAndPort> views = new HashMap<>();

  private long epoch = -1;
  private volatile @Nullable HostAndPort primary;

  SentinelRouter(Settings settings, Dialer dialer, List<HostAndPort> sentinels, Sentinel own) {
    super(settings, dialer, SECONDS.toNanos(1));
    this.sentinels = sentinels;
    master = own.master();
    sentinelDialer = dialer.forSentinels(own);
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
    boolean inTrouble = isUrgent(System.nanoTime());
    HostAndPort old;
    synchronized (views) {
      views.put(sentinel, address);
      old = primary;
      boolean disowned = !views.containsValue(old) && (itsEpoch == epoch || inTrouble);
      if (itsEpoch <= epoch && !disowned) {
        return;
      }
      epoch = itsEpoch;
      primary = address;
    }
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
