package io.holdfast.internal.redis.topology;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.transport.Dialer;
import io.holdfast.internal.redis.transport.Node;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A router that has to ask where the primaries are: now and then, and often after trouble.
 *
 * <p>A refresh asks several servers at once and never waits for an earlier one, so a dead or frozen
 * server holds nothing up. The monitor is never held while a call is made.
 */
abstract class DiscoveringRouter extends Router {
  private static final long URGENT_PERIOD_NANOS = MILLISECONDS.toNanos(150);

  private final long normalPeriod;
  private long refreshedAt;
  private long urgentUntil;
  private @Nullable CompletableFuture<Void> first;

  DiscoveringRouter(Settings settings, Dialer dialer, long normalPeriod) {
    super(settings, dialer);
    this.normalPeriod = normalPeriod;
    refreshedAt = System.nanoTime();
    urgentUntil = refreshedAt;
  }

  /** Asks some servers. Each future succeeds once its answer has been taken into account. */
  abstract List<CompletableFuture<Void>> refresh(boolean urgent);

  @Override
  public final CompletableFuture<Void> discovered() {
    if (!primaries().isEmpty()) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<Void> round;
    synchronized (this) {
      if (first != null && !first.isDone()) {
        return first;
      }
      round = new CompletableFuture<>();
      first = round;
      refreshedAt = System.nanoTime();
    }
    completeWithAny(round, refresh(true));
    return round;
  }

  @Override
  public final void suspect(Node node) {
    if (primaries().contains(node.address)) {
      refreshUrgently();
    }
  }

  /** Refreshes now, unless that was just done, and then often for a while. */
  final void refreshUrgently() {
    long now = System.nanoTime();
    synchronized (this) {
      urgentUntil = now + timeout() + MILLISECONDS.toNanos(1_000);
    }
    tick(now);
  }

  final synchronized boolean isUrgent(long now) {
    return urgentUntil - now > 0;
  }

  @Override
  final void tick(long now) {
    boolean urgent = isUrgent(now) || primaries().isEmpty();
    synchronized (this) {
      if (now - refreshedAt < (urgent ? URGENT_PERIOD_NANOS : normalPeriod)) {
        return;
      }
      refreshedAt = now;
    }
    refresh(urgent);
  }

  /**
   * Resumes the calls that wait for the first refresh, even if it was a later one that found the
   * primaries.
   */
  final void found() {
    CompletableFuture<Void> round;
    synchronized (this) {
      round = first;
    }
    if (round != null) {
      round.complete(null);
    }
  }

  private void completeWithAny(
      CompletableFuture<Void> round, List<CompletableFuture<Void>> answers) {
    List<StoreException> failures = new ArrayList<>();
    for (CompletableFuture<Void> answer : answers) {
      Futures.whenDone(
          answer,
          (done, failure) -> {
            if (failure == null) {
              round.complete(null);
              return;
            }
            synchronized (failures) {
              failures.add(StoreException.of(failure));
              if (failures.size() < answers.size()) {
                return;
              }
            }
            round.completeExceptionally(summary(failures));
          });
    }
  }

  /** The failure for calls that waited for a refresh. They were never sent, so they did not run. */
  private StoreException summary(List<StoreException> failures) {
    failures.sort(Comparator.comparing(StoreException::worthRetrying));
    boolean worthRetrying = failures.get(failures.size() - 1).worthRetrying();
    StoreException mostSerious = failures.get(0);
    return new StoreException(
        worthRetrying ? Kind.NOT_RUN : Kind.REFUSED,
        "Cannot find the primary with holdfast.topology=%s: %s"
            .formatted(isCluster() ? "cluster" : "sentinel", mostSerious.getMessage()),
        mostSerious.getCause());
  }
}
