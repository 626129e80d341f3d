package io.holdfast.internal.engine.state;

import io.holdfast.internal.engine.state.Effects.Traffic;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A name's acquire requests. One that ends without a lease is released, if it left any trace. */
final class Requests {
  final Heartbeat heartbeat;

  private final Context context;
  private final Releases releases;
  private final Map<String, AcquireRequest> byId = new LinkedHashMap<>(2);

  Requests(Context context, Releases releases) {
    this.context = context;
    this.releases = releases;
    heartbeat = new Heartbeat(context);
  }

  AcquireRequest open(Waiter waiter) {
    AcquireRequest request = new AcquireRequest(context, waiter);
    byId.put(request.id, request);
    return request;
  }

  @Nullable AcquireRequest get(@Nullable String id) {
    return id == null ? null : byId.get(id);
  }

  /** The request has become a lease, which keeps the id. */
  void granted(AcquireRequest request, boolean byMessage) {
    heartbeat.remove(request, !byMessage);
    request.waiter().setRequestId(null);
    request.finish();
    byId.remove(request.id);
  }

  /** Nobody wants the lock under this id any more. Is called again if an exchange was under way. */
  void cancel(AcquireRequest request) {
    Waiter waiter = request.waiter();
    heartbeat.remove(request, false);
    waiter.setRequestId(null);
    if (!request.finish()) {
      return;
    }
    byId.remove(request.id);
    context.effects.closeId(request.id);
    Waiter caller = waiter.is(Waiter.State.CANCELLED) ? waiter : null;
    if (request.trace() != AcquireRequest.Trace.NONE) {
      boolean tombstone = request.trace() == AcquireRequest.Trace.UNKNOWN;
      releases.start(request.id, request.term, true, tombstone, caller, null);
    } else if (caller != null) {
      context.effects.released(caller, null);
    }
  }

  /** Something may have changed in the store without a message. */
  void askAllAgain() {
    heartbeat.within(0);
    for (AcquireRequest request : byId.values()) {
      // One that waits for its turn keeps it, or it would lose its place among fair callers.
      if (request.ticket() == null && !request.isReady()) {
        request.ask(Traffic.HEARTBEAT);
      }
    }
  }

  boolean isEmpty() {
    return byId.isEmpty();
  }
}
