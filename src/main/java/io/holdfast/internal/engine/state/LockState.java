package io.holdfast.internal.engine.state;

import static java.util.Objects.requireNonNull;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.engine.state.Effects.Traffic;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.StoreException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One manager's state machine for one lock name. Each public method is an event, and must run
 * inside a {@link #step}. The same events at the same times give the same {@link Effects}.
 *
 * <p>A {@link Waiter} arrives. An {@link AcquireRequest} asks the store for it, and becomes a
 * {@link Lease}, which a {@link Renewal} or its {@link Extensions} keep alive until {@link
 * Releases} ends it. Those that have states list them at the top. The parts call only downwards:
 * {@link Acquiring}, {@link Waiters}, {@link Requests} and {@link Leases}, {@link Releases}.
 *
 * <p>Events about an id that is no longer in use are ignored, since messages and turns can be late.
 */
public final class LockState {
  private final Context context;
  private final Releases releases;
  private final Leases leases;

  /** Null while nobody waits, which keeps a held lock small. */
  private @Nullable Acquiring acquiring;

  /** Null while none is under way. */
  private @Nullable Extensions extensions;

  public LockState(String name, Environment environment, Effects effects) {
    context = new Context(name, environment, effects);
    releases = new Releases(context);
    leases = new Leases(context, releases);
  }

  /** Applies one event at this time of the monotonic clock. Steps must not overlap. */
  public <T extends @Nullable Object> T step(long now, Function<LockState, T> event) {
    context.beginStep(now);
    T result = event.apply(this);
    if (acquiring != null) {
      acquiring.waiters.advance();
      acquiring = acquiring.waiters.closeIfEmpty() ? null : acquiring;
    }
    if (extensions != null && extensions.isEmpty()) {
      extensions = null;
    }
    if (!hasLocalQueue()) {
      leases.withdrawOffer();
    }
    return result;
  }

  // Events from callers.

  /** For a downgrade, {@code writer} is the same thread's call that holds the write lock. */
  public void arrive(Waiter waiter, @Nullable Waiter writer) {
    waiter.setDowngradeOf(writer == null ? null : leases.downgrade(writer));
    acquiring().waiters.add(waiter);
  }

  public void takeOffer(Waiter waiter) {
    if (waiter.is(Waiter.State.OFFERED) && !acquiring().waiters.takeOffer(waiter)) {
      waiter.become(Waiter.State.WAITING);
    }
  }

  /** Returns false if the waiter has been granted or refused already. */
  public boolean cancel(Waiter waiter) {
    if (waiter.isDone()) {
      return false;
    }
    acquiring().waiters.cancel(waiter);
    return true;
  }

  public void refuse(Waiter waiter, Refusal refusal) {
    acquiring().waiters.refuse(waiter, refusal);
  }

  public void startTerm(Lease lease, Waiter holder, LockOptions options) {
    leases.startTerm(lease, holder, options);
  }

  public void extend(Extension extension) {
    extensions().start(extension);
  }

  /** Ends the lease if its deadline has passed, without waiting for its timer. */
  public void checkDeadline(Lease lease) {
    leases.isLive(lease);
  }

  /** A database has a greater token than this holder's, so the store has granted the lock again. */
  public void overtaken(Lease lease, Waiter holder) {
    if (leases.isLive(lease) && holder.equals(lease.holder())) {
      leases.lose(lease, Reason.REMOVED);
    }
  }

  /** If {@code neverDelivered}, no caller ever had the hold, so its minimum hold does not apply. */
  public void release(Lease lease, Waiter holder, boolean neverDelivered) {
    leases.letGo(lease, holder, neverDelivered, hasLocalQueue());
  }

  // Turns to send, and the store's answers. A turn gives null if there is nothing left to send.

  public @Nullable Request nextAcquire(String id) {
    AcquireRequest request = request(id);
    return request == null ? null : request.send();
  }

  public void acquireAnswered(
      String id, @Nullable Answer answer, @Nullable StoreException failure) {
    acquiring().answered(requireNonNull(request(id)), answer, failure);
  }

  /** {@code threadEnded} says whether the holder's thread has ended without unlocking. */
  public Renewal.@Nullable Sent nextRenewal(String id, Waiter holder, boolean threadEnded) {
    Lease lease = leases.get(id);
    return lease == null ? null : leases.nextRenewal(lease, holder, threadEnded);
  }

  public void renewalAnswered(Renewal.Sent sent, boolean held, @Nullable StoreException failure) {
    Lease lease = leases.get(sent.id());
    if (lease != null) {
      leases.renewalAnswered(lease, sent, held, failure);
    }
  }

  public Renewal.@Nullable Sent nextExtension(Extension extension) {
    return extensions().send(extension);
  }

  public void extensionAnswered(
      Extension extension, Renewal.Sent sent, boolean held, @Nullable StoreException failure) {
    extensions().answered(extension, sent, held, failure);
  }

  public @Nullable Release nextRelease(String id) {
    Releases.ReleaseRequest request = releases.get(id);
    return request == null ? null : request.send();
  }

  /** The release is not sent by its caller's own thread, or not at once. */
  public void releaseInBackground(String id) {
    Releases.ReleaseRequest request = releases.get(id);
    if (request != null) {
      request.limitCallersWait();
    }
  }

  public void releaseAnswered(String id, boolean held, @Nullable StoreException failure) {
    Releases.ReleaseRequest request = releases.get(id);
    if (request != null && failure != null) {
      request.failed(failure);
    } else if (request != null && request.answered(held) && acquiring != null) {
      acquiring.requests.heartbeat.within(0);
    }
  }

  // Messages from the store, as described in its Listener.

  public void handedOff(String id, Answer.Granted tokens, long stamp) {
    AcquireRequest request = request(id);
    if (request != null) {
      acquiring().handedOff(request, new AcquireRequest.HandOff(tokens, stamp));
    }
  }

  public void askAgain(String id) {
    AcquireRequest request = request(id);
    if (request != null) {
      request.ask(Traffic.ACQUIRE);
    }
  }

  public void askAllAgain() {
    if (acquiring != null) {
      acquiring.requests.askAllAgain();
    }
  }

  public void evicted(String id) {
    AcquireRequest request = request(id);
    Lease lease = leases.get(id);
    if (request != null) {
      request.defer(null);
      request.ask(Traffic.ACQUIRE);
    } else if (lease != null) {
      leases.lose(lease, Reason.REMOVED);
    }
  }

  // Events of the whole manager.

  /** The store has been down since then. Requests that await their turn would not find out. */
  public void outage(StoreException cause, long since) {
    if (acquiring != null) {
      acquiring.waiters.storeFailed(cause, since);
    }
  }

  /** Leaves the lease to expire, unless it is released first. Returns false if it has ended. */
  public boolean stopRenewing(Lease lease) {
    lease.renewal.stop();
    return leases.isLive(lease);
  }

  /** Declares the holder's lease lost to a shutdown, and releases it too if asked. */
  public void shutDown(Lease lease, Waiter holder, boolean release) {
    if (leases.isLive(lease) && holder.equals(lease.holder())) {
      leases.lose(lease, Reason.SHUTDOWN);
      if (release) {
        leases.release(lease, false, null);
      }
    }
  }

  public void stopRetryingReleases() {
    releases.stopRetrying();
  }

  // Questions.

  public List<Waiter> waiters() {
    return acquiring == null ? List.of() : acquiring.waiters.all();
  }

  public List<Waiter> holders() {
    return leases.holders();
  }

  /** The id under which the store is being asked for this waiter, if it is. */
  public @Nullable String requestIdOf(Waiter waiter) {
    return waiter.requestId();
  }

  /** Whether the holder has this lease until it lets go, as far as this manager can see to it. */
  public boolean isRenewing(Lease lease, Waiter holder) {
    return leases.isLive(lease)
        && holder.equals(lease.holder())
        && !lease.renewal.term().fixed()
        && !lease.renewal.is(Renewal.State.STOPPED);
  }

  public int waitersUnknownToStore() {
    return acquiring == null ? 0 : acquiring.waiters.unknownToStore();
  }

  /** Whether this is as good as a new state, with no timer set and no answer to come. */
  public boolean isEmpty() {
    return acquiring == null && extensions == null && leases.isEmpty() && releases.isEmpty();
  }

  private Acquiring acquiring() {
    if (acquiring == null) {
      acquiring = new Acquiring(context, leases, releases);
    }
    return acquiring;
  }

  private Extensions extensions() {
    if (extensions == null) {
      extensions = new Extensions(context, leases);
    }
    return extensions;
  }

  private @Nullable AcquireRequest request(String id) {
    return acquiring == null ? null : acquiring.requests.get(id);
  }

  private boolean hasLocalQueue() {
    return acquiring != null && acquiring.waiters.hasLocalQueue();
  }
}
