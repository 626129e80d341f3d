package io.holdfast.internal.engine.runtime;

import static io.holdfast.internal.concurrent.Futures.whenDone;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.concurrent.CallerThread;
import io.holdfast.internal.engine.state.Lease;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.engine.state.LockState;
import io.holdfast.internal.engine.state.Refusal;
import io.holdfast.internal.engine.state.Waiter;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Store.Io;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call for one name, from its arrival to its release. It is the state machine's {@link Waiter},
 * with the futures through which the caller hears what was decided.
 */
public final class Acquisition extends Waiter {
  /** Is dropped when the wait ends, which keeps a held lock small. */
  private static final class Pending {
    final Caller caller;
    final CompletableFuture<Acquisition> result = new CompletableFuture<>();
    private volatile @Nullable InDeadlock inDeadlock;

    Pending(Caller caller) {
      this.caller = caller;
    }
  }

  private record InDeadlock(Refusal.Deadlock deadlock, long until) {}

  private final Services services;
  private final LockRunner lock;
  private final HoldListener listener;
  private volatile @Nullable Pending pending;
  private volatile @Nullable CompletableFuture<Boolean> termStart;
  private volatile @Nullable CompletableFuture<@Nullable Reason> released;
  private volatile @Nullable Lease lease;
  private long token;

  /** The thread that is starting this call or its release, and how it wants the request sent. */
  private @Nullable Thread ioThread;

  private Io io = Io.BACKGROUND;

  Acquisition(
      Services services,
      LockRunner lock,
      LockOptions options,
      Caller caller,
      HoldListener listener) {
    super(options, caller.callWait());
    this.services = services;
    this.lock = lock;
    this.listener = listener;
    pending = new Pending(caller);
  }

  /** Runs the event that starts the wait. The result completes on the caller's executor. */
  CompletableFuture<Acquisition> start(Consumer<LockState> arrival) {
    Pending call = requireNonNull(pending);
    stepWithIo(call.caller.ioAt(services.now(), services.timing()), arrival);
    if (!isDone()) {
      whenDone(call.caller.cancelled(), (unused, none) -> cancel(call));
    }
    return call.result;
  }

  /** If the grant came first, it stands. Otherwise the call fails once its request is undone. */
  private void cancel(Pending call) {
    CompletableFuture<@Nullable Reason> undone = new CompletableFuture<>();
    if (!isDone() && lock.stepAndGet(state -> cancelIn(state, undone))) {
      long limit = services.timing().undoWait(callWait(), services.now());
      Runnable fail = () -> call.result.cancel(false);
      whenDone(
          services.timers().atMost(limit, undone.thenApply(loss -> true), false),
          (unused, none) -> call.caller.executor().execute(fail));
    }
  }

  private boolean cancelIn(LockState state, CompletableFuture<@Nullable Reason> undone) {
    boolean cancelled = state.cancel(this);
    if (cancelled) {
      released = undone;
    }
    return cancelled;
  }

  /** Starts a multi-lock member's own term. Completes with false if the lease is lost first. */
  public CompletableFuture<Boolean> startTerm(LockOptions options) {
    CompletableFuture<Boolean> started = new CompletableFuture<>();
    termStart = started;
    lock.step(state -> state.startTerm(lease(), this, options));
    return lease().isLive() ? started : completedFuture(false);
  }

  /**
   * Lengthens a fixed lease. Completes within the timeout: with what makes the caller's exception
   * if the store did not answer, and otherwise with null, even if the lease has ended.
   */
  public CompletableFuture<@Nullable Supplier<RuntimeException>> extend(long nanos) {
    PendingExtension extension = new PendingExtension(lease(), this, nanos);
    lock.step(state -> state.extend(extension));
    return extension.ended.thenApply(
        refusal -> refusal == null ? null : services.reports().refusal(name(), this, refusal));
  }

  /** Completes within the timeout, with the reason if the lease turns out to have been lost. */
  public CompletableFuture<@Nullable Reason> release(boolean neverDelivered, Io how) {
    CompletableFuture<@Nullable Reason> result = new CompletableFuture<>();
    released = result;
    stepWithIo(how, state -> state.release(lease(), this, neverDelivered));
    return result;
  }

  /** Nanoseconds for which the lease can be trusted; zero if and only if it has ended. */
  public long remaining() {
    Lease granted = lease();
    long left = granted.deadline() - services.now();
    if (left <= 0) {
      // A renewal may be moving the deadline just now. The state machine decides which came first.
      lock.step(state -> state.checkDeadline(granted));
      left = Math.max(granted.deadline() - services.now(), 1);
    }
    return granted.isLive() ? left : 0;
  }

  /** Leaves a leader's lease to expire. Returns false if it has ended already. */
  public boolean stopRenewing() {
    return lock.stepAndGet(state -> state.stopRenewing(lease()));
  }

  /** Declares the lease lost because the manager is closing. */
  public void shutDown(boolean release) {
    lock.step(state -> state.shutDown(lease(), this, release));
  }

  /** Declares the lease lost because a database has seen a later holder. */
  public void overtaken() {
    lock.step(state -> state.overtaken(lease(), this));
  }

  public String name() {
    return lock.name;
  }

  public HoldListener listener() {
    return listener;
  }

  public Lease lease() {
    return requireNonNull(lease);
  }

  public long token() {
    return token;
  }

  @Override
  protected Request.@Nullable Earlier after() {
    Pending call = pending;
    return call == null ? null : call.caller.after();
  }

  /** Of the members of a multi-lock that are sent together, the first stands for all. */
  boolean blocksAnnotatedMethod() {
    Pending call = pending;
    return call != null
        && call.caller.after() == null
        && call.caller.executor() instanceof CallerThread
        && options().isAnnotated();
  }

  /** Whether the lease is live and being renewed, and so ends only when its owner lets go. */
  public boolean isRenewing() {
    return lock.stepAndGet(state -> state.isRenewing(lease(), this));
  }

  /**
   * The id under which this call waits in the store. In the local queue, only the first has one.
   */
  public @Nullable String idInStore() {
    return lock.stepAndGet(state -> state.requestIdOf(this));
  }

  /** Whether this call is in the local queue, and others are there that have no id in the store. */
  public boolean hasLocalSuccessor() {
    return options().isPlain() && lock.stepAndGet(LockState::waitersUnknownToStore) > 0;
  }

  /** Until that time, a wait that ends busy ends with this deadlock instead. Null withdraws it. */
  public void setDeadlock(Refusal.@Nullable Deadlock deadlock, long until) {
    Pending call = pending;
    if (call != null) {
      call.inDeadlock = deadlock == null ? null : new InDeadlock(deadlock, until);
    }
  }

  /** Ends the wait, unless it has ended. */
  public void refuse(Refusal refusal) {
    lock.step(state -> state.refuse(this, refusal));
  }

  private void stepWithIo(Io how, Consumer<LockState> event) {
    io = how;
    ioThread = Thread.currentThread();
    lock.step(event);
    ioThread = null;
  }

  /** Only the first exchange may block the caller: a retry might no longer fit in its wait. */
  Io takeIo() {
    if (ioThread != Thread.currentThread()) {
      return Io.BACKGROUND;
    }
    ioThread = null;
    return io;
  }

  // The state machine's effects. All but setLease run after the step, with no monitor held.

  void setLease(Lease granted, long givenToken) {
    token = givenToken;
    lease = granted;
  }

  void onOffer() {
    Pending call = pending;
    if (call != null) {
      call.caller.executor().execute(() -> lock.step(state -> state.takeOffer(this)));
    }
  }

  void onGranted() {
    endWait(result -> result.complete(this));
  }

  /** The exception is made on the caller's executor, for the sake of its stack trace. */
  void onRefused(Refusal refusal) {
    InDeadlock found = requireNonNull(pending).inDeadlock;
    boolean busy = refusal instanceof Refusal.Busy || refusal instanceof Refusal.HeldHere;
    Refusal cause =
        busy && found != null && services.now() - found.until() < 0 ? found.deadlock() : refusal;
    Supplier<RuntimeException> exception = services.reports().refusal(name(), this, cause);
    endWait(result -> result.completeExceptionally(exception.get()));
  }

  private void endWait(Consumer<CompletableFuture<Acquisition>> outcome) {
    Pending call = requireNonNull(pending);
    pending = null;
    call.caller.executor().execute(() -> outcome.accept(call.result));
  }

  void onTermStarted(boolean started) {
    CompletableFuture<Boolean> result = termStart;
    if (result != null) {
      result.complete(started);
    }
  }

  void onLost(Reason reason) {
    listener.lost(reason);
    onTermStarted(false);
  }

  void onReleased(@Nullable Reason loss) {
    requireNonNull(released).complete(loss);
  }
}
