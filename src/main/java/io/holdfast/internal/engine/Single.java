package io.holdfast.internal.engine;

import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Snapshot.Holding;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One name in one manager.
 *
 * @param oneSide whether this is a side of a read-write lock, which sees only that side's holders
 */
record Single(Engine engine, String name, LockOptions options, boolean oneSide) implements Target {

  @Override
  public String kind() {
    return options.kind();
  }

  @Override
  public List<Single> members() {
    return List.of(this);
  }

  @Override
  public Single withLease(@Nullable Duration lease) {
    return with(options.withLease(lease));
  }

  Single with(LockOptions other) {
    return new Single(engine, name, other, oneSide);
  }

  @Override
  public ThreadHolds.Key keyFor(Thread thread) {
    return new ThreadHolds.Key(thread, name, options.limit());
  }

  @Override
  public SingleHold take(Attempt attempt) throws InterruptedException {
    refuseUpgrade(attempt.owner());
    SingleHold beside =
        options.limit() == Request.SHARED ? heldBy(attempt.owner(), Request.EXCLUSIVE) : null;
    return engine.join(name, options, attempt, beside, null).await();
  }

  @Override
  public CompletableFuture<SingleHold> takeAsync(Attempt attempt) {
    CompletableFuture<SingleHold> result = new CompletableFuture<>();
    engine.join(name, options, attempt, null, result).watch();
    return result;
  }

  void refuseUpgrade(@Nullable Thread owner) {
    if (options.limit() == Request.EXCLUSIVE
        && heldBy(owner, Request.SHARED) != null
        && heldBy(owner, Request.EXCLUSIVE) == null) {
      throw Reports.upgrade(name);
    }
  }

  private @Nullable SingleHold heldBy(@Nullable Thread owner, int limit) {
    Tenure hold =
        owner == null ? null : engine.threadHolds.live(new ThreadHolds.Key(owner, name, limit));
    return hold != null && hold.isValid() ? (SingleHold) hold : null;
  }

  Snapshot inspect() {
    return engine.withLocalWaiters(engine.ask(name, store -> store.inspect(name)));
  }

  List<Holding> holders() {
    boolean exclusive = options.limit() == Request.EXCLUSIVE;
    return inspect().holdings().stream()
        .filter(holding -> !oneSide || holding.exclusive() == exclusive)
        .toList();
  }

  /** Removes those of these holds that Holdfast made and that are still there. */
  boolean evict(List<Holding> seen) {
    List<String> ids = seen.stream().map(Holding::id).filter(id -> !id.isEmpty()).toList();
    boolean removed = !ids.isEmpty() && engine.ask(name, store -> store.evict(name, ids));
    ids.forEach(engine::evicted);
    return removed;
  }
}
