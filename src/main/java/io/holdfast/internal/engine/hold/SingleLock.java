package io.holdfast.internal.engine.hold;

import io.holdfast.internal.engine.runtime.Acquisition;
import io.holdfast.internal.engine.runtime.Caller;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.runtime.Reports;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Snapshot.Holding;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.text.Text;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One name in one manager.
 *
 * @param oneSide whether this is a side of a read-write lock, which sees only that side's holders
 */
public record SingleLock(
    Engine engine,
    ThreadHolds threadHolds,
    WaitListener waitListener,
    String name,
    LockOptions options,
    boolean oneSide)
    implements Lockable {
  private static final String INSPECT = "inspect";
  private static final String FORCE_OPEN = "force open";

  public LockId id() {
    return new LockId(engine, name);
  }

  @Override
  public String kind() {
    return switch (options.limit()) {
      case Request.SHARED -> "read";
      case Request.EXCLUSIVE -> options.fair() ? "fair" : "lock";
      default -> "semaphore";
    };
  }

  @Override
  public List<SingleLock> members() {
    return List.of(this);
  }

  @Override
  public SingleLock with(UnaryOperator<LockOptions> change) {
    return new SingleLock(engine, threadHolds, waitListener, name, change.apply(options), oneSide);
  }

  @Override
  public ThreadHolds.Key keyFor(Thread thread) {
    return new ThreadHolds.Key(thread, name, HeldLock.reentryLimit(engine, options.limit()));
  }

  @Override
  public CompletableFuture<SingleHold> take(Caller caller) {
    return start(caller).hold();
  }

  /** A call that has started, and the hold that it will give. */
  record Started(Acquisition call, CompletableFuture<SingleHold> hold) {}

  Started start(Caller caller) {
    Thread owner = caller.owner();
    refuseUpgrade(owner);
    SingleHold writer = options.limit() == Request.SHARED ? heldBy(owner, Request.EXCLUSIVE) : null;
    ThreadHolds.Key key = owner == null ? null : keyFor(owner);
    SingleHold hold =
        new SingleHold(
            engine, threadHolds, key, listener -> engine.prepare(name, options, caller, listener));
    CompletableFuture<Acquisition> result =
        engine.start(hold.acquisition, writer == null ? null : writer.acquisition);
    // A writer that takes the read lock too waits for nobody, though its own hold is in the way.
    if (!hold.acquisition.isDone() && writer == null) {
      waitListener.waiting(hold.acquisition, caller);
    }
    return new Started(hold.acquisition, result.thenApply(granted -> hold));
  }

  void refuseUpgrade(@Nullable Thread owner) {
    if (options.limit() == Request.EXCLUSIVE
        && heldBy(owner, Request.SHARED) != null
        && heldBy(owner, Request.EXCLUSIVE) == null) {
      throw new IllegalStateException(
          Reports.lock(name)
              + " cannot be upgraded from read to write, as two such threads would deadlock."
              + " Release the read lock first, or take the write lock from the start");
    }
  }

  private @Nullable SingleHold heldBy(@Nullable Thread owner, int limit) {
    AbstractHold hold =
        owner == null ? null : threadHolds.live(new ThreadHolds.Key(owner, name, limit));
    return hold != null && hold.isValid() ? (SingleHold) hold : null;
  }

  public Snapshot inspect() {
    return inspect(INSPECT);
  }

  private Snapshot inspect(String verb) {
    return engine.withLocalWaiters(ask(verb, store -> store.inspect(name)));
  }

  public List<QueuedWaiter> queue() {
    return ask(INSPECT, store -> store.queue(name));
  }

  public List<Holding> holders() {
    return holders(INSPECT);
  }

  /** As {@link #holders()}, but a failure is reported as that of {@code forceUnlock}. */
  public List<Holding> holdersToEvict() {
    return holders(FORCE_OPEN);
  }

  private List<Holding> holders(String verb) {
    boolean exclusive = options.limit() == Request.EXCLUSIVE;
    return inspect(verb).holdings().stream()
        .filter(holding -> !oneSide || holding.exclusive() == exclusive)
        .toList();
  }

  /** Removes those of these holds that Holdfast made and that are still there. */
  public boolean evict(List<Holding> seen) {
    List<String> ids = seen.stream().map(Holding::id).filter(id -> !id.isEmpty()).toList();
    boolean removed = !ids.isEmpty() && ask(FORCE_OPEN, store -> store.evict(name, ids));
    // This manager's own holds end even if the store reports that it removed nothing: an earlier
    // try, whose reply was lost, may have removed them.
    ids.forEach(engine::evicted);
    return removed;
  }

  <T> T ask(String verb, Function<Store, CompletableFuture<T>> query) {
    return engine.ask(name, verb + " lock '" + Text.printable(name) + "'", query);
  }
}
