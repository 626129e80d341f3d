package io.holdfast.internal.engine.hold;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.engine.hold.AbstractHold.Loss;
import io.holdfast.internal.engine.runtime.Acquisition;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.runtime.HoldListener;
import io.holdfast.internal.engine.runtime.Reports;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Store.Io;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A hold on one name. */
class SingleHold extends AbstractHold implements HoldListener {
  final Engine engine;
  final Acquisition acquisition;

  private volatile boolean fixedLease;

  /** The hold exists before it is granted, so that it hears of a loss however soon that comes. */
  SingleHold(
      Engine engine,
      ThreadHolds threadHolds,
      ThreadHolds.@Nullable Key key,
      Function<HoldListener, Acquisition> prepare) {
    super(engine.services, threadHolds, key);
    this.engine = engine;
    acquisition = prepare.apply(this);
    fixedLease = acquisition.options().fixed();
  }

  CompletableFuture<Boolean> startTerm(LockOptions options) {
    fixedLease = options.fixed();
    return acquisition.startTerm(options);
  }

  @Override
  public void lost(Reason reason) {
    lose(new Loss(acquisition.name(), reason));
  }

  @Override
  public boolean belongsToCall() {
    return acquisition.options().isAnnotated() || key != null;
  }

  @Override
  public boolean isCallersAlone() {
    return key != null && key.thread() == Thread.currentThread() && isOwnersAlone();
  }

  @Override
  long nanosLeft() {
    return acquisition.remaining();
  }

  @Override
  @Nullable Loss findLoss() {
    return lossFor(acquisition.lease().loss());
  }

  @Override
  CompletableFuture<@Nullable Loss> release(boolean neverDelivered, Io io) {
    return acquisition.release(neverDelivered, io).thenApply(this::lossFor);
  }

  @Override
  void onLoss(Loss found) {
    services.reports().lost(found.name(), token(), found.reason(), fixedLease);
  }

  private @Nullable Loss lossFor(@Nullable Reason reason) {
    return reason == null ? null : new Loss(acquisition.name(), reason);
  }

  @Override
  public List<String> names() {
    return List.of(acquisition.name());
  }

  @Override
  public List<HeldLock> locks() {
    return List.of(lock());
  }

  HeldLock lock() {
    return new HeldLock(engine, acquisition, acquisition.options().limit());
  }

  @Override
  public long token() {
    return acquisition.token();
  }

  @Override
  public long token(String name) {
    return HeldLock.named(name, locks()).token();
  }

  @Override
  public String toString() {
    return Reports.lock(acquisition.name()) + " with token " + token();
  }
}
