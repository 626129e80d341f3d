package io.holdfast.internal.engine.state;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.store.StoreException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A name's extensions of fixed leases. Each is one exchange with the store, or two if the first
 * fails quickly. They need no order, since a fixed deadline only moves forward, both here and in
 * the store.
 *
 * <p>An extension ends within the timeout. An answer that comes after that, or after the lease has
 * ended, moves no deadline.
 */
final class Extensions {
  private record Attempt(Timer limit, boolean isSecond) {}

  private final Context context;
  private final Leases leases;
  private final Map<Extension, Attempt> underWay = new HashMap<>(2);

  Extensions(Context context, Leases leases) {
    this.context = context;
    this.leases = leases;
  }

  void start(Extension extension) {
    if (isHeld(extension) && extension.lease.renewal.term().fixed()) {
      Timer limit =
          context.after(context.timing.answerWait(), () -> end(extension, new Refusal.NoAnswer()));
      underWay.put(extension, new Attempt(limit, false));
      context.effects.readyToExtend(extension);
    } else {
      context.effects.extensionEnded(extension, null);
    }
  }

  /** Returns what to send, or null if that is no longer needed. */
  Renewal.@Nullable Sent send(Extension extension) {
    if (!underWay.containsKey(extension) || !isHeld(extension)) {
      end(extension, null);
      return null;
    }
    Lease lease = extension.lease;
    return lease.renewal.sendExtension(
        lease.id(),
        lease.firstToken,
        context.owner(extension.holder),
        Timing.extension(extension.length),
        context.now());
  }

  void answered(
      Extension extension, Renewal.Sent sent, boolean held, @Nullable StoreException failure) {
    Attempt attempt = underWay.get(extension);
    if (attempt == null || !isHeld(extension)) {
      end(extension, null);
    } else if (failure == null) {
      if (held) {
        leases.extendTo(extension.lease, sent.time() + extension.length, sent.term());
      } else {
        leases.lose(extension.lease, Reason.REMOVED);
      }
      end(extension, null);
    } else if (!attempt.isSecond()
        && context.timing.deservesSecondTry(failure, context.now() - sent.time())) {
      underWay.put(extension, new Attempt(attempt.limit(), true));
      context.effects.readyToExtend(extension);
    } else {
      end(extension, new Refusal.Failed(failure));
    }
  }

  boolean isEmpty() {
    return underWay.isEmpty();
  }

  private boolean isHeld(Extension extension) {
    return leases.isLive(extension.lease) && extension.holder.equals(extension.lease.holder());
  }

  private void end(Extension extension, @Nullable Refusal refusal) {
    Attempt attempt = underWay.remove(extension);
    if (attempt != null) {
      attempt.limit().cancel();
      context.effects.extensionEnded(extension, refusal);
    }
  }
}
