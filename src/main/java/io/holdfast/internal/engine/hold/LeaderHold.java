package io.holdfast.internal.engine.hold;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.engine.runtime.Caller;
import io.holdfast.internal.engine.runtime.Observer.Probe;
import io.holdfast.internal.store.Store.Io;
import java.util.concurrent.CompletableFuture;

/**
 * The hold that a leader's task gets. Stepping down ends it for the task, as a shutdown would, but
 * leaves the lease to be renewed until the task has returned. That is not reported as a loss.
 */
final class LeaderHold extends SingleHold {
  /** Completes when the task should stop. That is never on the watchdog or an I/O thread. */
  final CompletableFuture<Boolean> stop = new CompletableFuture<>();

  LeaderHold(SingleLock lock, Caller caller) {
    super(
        lock.engine(),
        lock.threadHolds(),
        null,
        listener -> lock.engine().prepare(lock.name(), lock.options(), caller, listener));
  }

  void open(Probe probe) {
    open(
        EntryKind.CLOSEABLE,
        new Probe() {
          @Override
          public void lost(Reason reason) {
            if (reason == Reason.SHUTDOWN) {
              probe.released();
            } else {
              probe.lost(reason);
            }
          }

          @Override
          public void released() {
            probe.released();
          }
        });
  }

  void stepDown() {
    if (loss() == null && !hasLeft()) {
      lost(Reason.SHUTDOWN);
    }
    stop.complete(true);
  }

  /** Releases the lease, and completes within the timeout. */
  CompletableFuture<?> leave() {
    return leave(EntryKind.CLOSEABLE, null, false, Io.BACKGROUND);
  }

  @Override
  public void lost(Reason reason) {
    super.lost(reason);
    Loss first = loss();
    boolean hadSteppedDown = first != null && first.reason() == Reason.SHUTDOWN;
    if (hadSteppedDown && (reason == Reason.REMOVED || reason == Reason.UNREACHABLE)) {
      // The task has been told to stop already, but may now be running beside a successor.
      services.reports().logLoss(acquisition.name(), token(), reason, false);
    }
  }

  @Override
  void onLoss(Loss found) {
    if (found.reason() != Reason.SHUTDOWN) {
      services.threads().interrupt(() -> stop.complete(true));
      super.onLoss(found);
    }
  }
}
