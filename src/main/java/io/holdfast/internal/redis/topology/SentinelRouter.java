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
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * One primary, which the sentinels name. All are asked every second, and at once when one of them
 * announces a failover. {@link SentinelViews} decides between answers that differ.
 *
 * <p>After a failover every connection leaves the old primary, even if that is still up.
 */
final class SentinelRouter extends DiscoveringRouter {
  private final String master;
  private final List<HostAndPort> sentinels;
  private final Dialer sentinelDialer;
  private final Subscription announcements;
  private final SentinelViews views;

  SentinelRouter(Settings settings, Dialer dialer, List<HostAndPort> sentinels, Sentinel own) {
    super(settings, dialer, SECONDS.toNanos(1));
    this.sentinels = sentinels;
    views = new SentinelViews(sentinels.size());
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
    return views.primary();
  }

  @Override
  public List<HostAndPort> primaries() {
    HostAndPort known = views.primary();
    return known == null ? List.of() : List.of(known);
  }

  @Override
  public @Nullable HostAndPort publisher() {
    return views.primary();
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
            .exceptionally(unreadable -> views.lastEpochOf(sentinel));
    return node.ask(Resp.words("SENTINEL", "GET-MASTER-ADDR-BY-NAME", master), this::addressOf)
        .thenAcceptBoth(itsEpoch, (address, number) -> heard(sentinel, address, number))
        .whenComplete(
            (done, failure) -> {
              if (failure != null) {
                views.fellSilent(sentinel);
              }
            });
  }

  private void heard(HostAndPort sentinel, HostAndPort address, long epoch) {
    boolean inTrouble = isUrgent(System.nanoTime());
    HostAndPort old;
    synchronized (views) {
      old = views.primary();
      views.answered(sentinel, address, epoch, inTrouble);
      if (Objects.equals(old, views.primary())) {
        return;
      }
    }
    if (old != null) {
      retire(old);
    }
    publisherMoved();
    found();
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
