package io.holdfast.internal.engine;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Store.Io;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A hold on one name. */
final class SingleHold extends Tenure {
  final Grant grant;
  final String caller;
  final long since;

  private final long token;
  private final boolean annotated;

  SingleHold(Grant grant, Waiter waiter, long token) {
    super(
        grant.line.engine, ThreadHolds.key(waiter.attempt.owner(), grant.line.name, grant.options));
    this.grant = grant;
    this.token = token;
    caller = waiter.attempt.caller();
    since = engine.timers.now();
    annotated = waiter.options.annotated();
  }

  /** Whether running code will let go by itself, as opposed to a handle that someone keeps. */
  boolean belongsToCall() {
    return annotated || key != null;
  }

  CompletableFuture<Boolean> restart(LockOptions options) {
    CompletableFuture<Boolean> result = new CompletableFuture<>();
    grant.line.step(() -> grant.renewal.restart(engine.pace.term(options), result));
    return result;
  }

  @Override
  long nanosLeft() {
    return grant.remaining();
  }

  @Override
  @Nullable Loss findLoss() {
    return lossFor(grant.loss());
  }

  @Override
  void letGo(boolean unused, Io io, Consumer<@Nullable Loss> done) {
    grant.line.step(() -> grant.letGo(unused, io, reason -> done.accept(lossFor(reason))));
  }

  @Override
  void onLoss(Loss found) {
    engine.reports.lost(found.name(), token, found.reason(), grant.renewal.term().fixed());
  }

  private @Nullable Loss lossFor(@Nullable Reason reason) {
    return reason == null ? null : new Loss(grant.line.name, reason);
  }

  @Override
  public List<String> names() {
    return List.of(grant.line.name);
  }

  @Override
  public long token() {
    return token;
  }

  @Override
  public long token(String name) {
    if (!grant.line.name.equals(name)) {
      throw new IllegalArgumentException(
          Reports.lock(String.valueOf(name)) + " is not in this hold");
    }
    return token;
  }

  @Override
  public String toString() {
    return Reports.lock(grant.line.name) + " with token " + token;
  }
}
