package io.holdfast.internal.redis.topology;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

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
 * <p>A survey asks several servers at once and never waits for an earlier one, so a dead or frozen
 * server holds nothing up. The monitor is never held while a call is made.
 */
abstract class SurveyingRouter extends Router {
  private static final long ALERT_PERIOD_NANOS = MILLISECONDS.toNanos(150);

  private final long calmPeriod;
  private long surveyedAt;
  private long alertUntil;
  private @Nullable CompletableFuture<Void> first;

  SurveyingRouter(Settings settings, Dialer dialer, long calmPeriod) {
    super(settings, dialer);
    this.calmPeriod = calmPeriod;
    surveyedAt = System.nanoTime();
    alertUntil = surveyedAt;
  }

  /** Asks some servers. Each future succeeds once its answer has been taken into account. */
  abstract List<CompletableFuture<Void>> survey(boolean alert);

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
      surveyedAt = System.nanoTime();
    }
    completeWithAny(round, survey(true));
    return round;
  }

  @Override
  public final void suspect(Node node) {
    if (primaries().contains(node.address)) {
      alert();
    }
  }

  /** Surveys at once, unless that was just done, and keeps at it for a while. */
  final void alert() {
    long now = System.nanoTime();
    synchronized (this) {
      alertUntil = now + timeout() + MILLISECONDS.toNanos(1_000);
    }
    tick(now);
  }

  final synchronized boolean isAlert(long now) {
    return alertUntil - now > 0;
  }

  @Override
  final void tick(long now) {
    boolean alert = isAlert(now) || primaries().isEmpty();
    synchronized (this) {
      if (now - surveyedAt < (alert ? ALERT_PERIOD_NANOS : calmPeriod)) {
        return;
      }
      surveyedAt = now;
    }
    survey(alert);
  }

  /** Lets the calls go that wait for the first survey, if a later one has overtaken it. */
  final void found() {
    CompletableFuture<Void> round;
    synchronized (this) {
      round = first;
    }
    if (round != null) {
      round.complete(null);
    }
  }

  private static void completeWithAny(
      CompletableFuture<Void> round, List<CompletableFuture<Void>> answers) {
    List<StoreException> failures = new ArrayList<>();
    for (CompletableFuture<Void> answer : answers) {
      answer.whenComplete(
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

  /** What the waiting calls are told. They have not been sent, whatever became of the survey. */
  private static StoreException summary(List<StoreException> failures) {
    failures.sort(Comparator.comparing(StoreException::worthRetrying));
    boolean hope = failures.get(failures.size() - 1).worthRetrying();
    StoreException telling = failures.get(0);
    return new StoreException(
        hope ? Kind.NOT_RUN : Kind.REFUSED,
        "Cannot find the primary: " + telling.getMessage(),
        telling.getCause());
  }
}
