package io.holdfast.internal.cdi.call;

import io.holdfast.Hold;
import io.holdfast.LockLostException;
import io.holdfast.internal.cdi.call.Reentry.Admission;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Held;
import io.holdfast.internal.engine.hold.Lockable;
import io.holdfast.internal.engine.hold.Locking;
import io.holdfast.internal.engine.hold.MultiLock;
import io.holdfast.internal.engine.hold.SingleLock;
import io.holdfast.internal.engine.hold.WaitKind;
import io.holdfast.internal.engine.runtime.Reports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Takes a lock on the calling thread, re-entering whatever its transaction already holds. */
final class Entries {
  /**
   * @param hold what the caller sees
   * @param guards the engine's entries behind it, for the caller to close
   * @param lenders the enclosing calls whose turn the caller now has, and must give back
   */
  record Entry(Held hold, List<Guard> guards, List<Call> lenders) {
    Entry(Guard guard, List<Call> lenders) {
      this(guard, List.of(guard), lenders);
    }
  }

  private final Transactions transactions;
  private final Reentry reentry;

  Entries(Transactions transactions, Reentry reentry) {
    this.transactions = transactions;
    this.reentry = reentry;
  }

  /** Blocks until the lock is held. For an asynchronous method, the thread does not own it. */
  Entry enter(Lockable lock, boolean asynchronous, Duration wait, WaitKind waitKind)
      throws InterruptedException {
    TransactionHolds transactionHolds = transactions.transactionHolds();
    Admission admission = reentry.admit(lock, asynchronous, wait, transactionHolds);
    List<Call> lenders = admission == null ? List.of() : admission.lenders();
    Duration left = admission == null ? wait : admission.waitTime();
    List<Guard> guards = List.of();
    try {
      List<SingleLock> missing = new ArrayList<>(0);
      if (transactionHolds != null) {
        guards = transactionHolds.reenter(lock, asynchronous, missing);
      }
      if (guards.isEmpty()) {
        return new Entry(acquire(lock, asynchronous, left, waitKind), lenders);
      }
      if (!missing.isEmpty()) {
        guards.add(acquire(MultiLock.of(missing), asynchronous, left, waitKind));
      }
      return new Entry(new JoinedHold(lock, guards), guards, lenders);
    } catch (InterruptedException | RuntimeException | Error e) {
      Guards.closeAll(guards);
      Reentry.giveBack(lenders);
      throw e;
    }
  }

  /** Takes the lock as {@code @Locked} would, and hands it to the transaction to release. */
  Hold lockForTransaction(Lockable lock, Duration wait) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    TransactionHolds transactionHolds = transactions.canCommit() ? transactions.join() : null;
    if (transactionHolds == null) {
      throw noTransaction(lock, transactions.whyNoCommit());
    }
    Entry entry = enter(lock, false, wait, WaitKind.INTERRUPTIBLE);
    boolean kept;
    LockLostException lost;
    try {
      kept = transactionHolds.keep(entry.guards(), transactions.serves(transactionHolds));
    } finally {
      Reentry.giveBack(entry.lenders());
      lost = Guards.closeAll(entry.guards());
    }
    if (!kept) {
      throw noTransaction(lock, "the transaction has timed out or is already committing");
    }
    if (lost != null) {
      throw lost;
    }
    return new JoinedHold(lock, entry.guards());
  }

  private static IllegalStateException noTransaction(Lockable lock, String why) {
    return new IllegalStateException(
        Reports.lock(lock.name()) + " cannot be taken with lockForTransaction: " + why);
  }

  private static Guard acquire(
      Lockable lock, boolean asynchronous, Duration wait, WaitKind waitKind)
      throws InterruptedException {
    return asynchronous
        ? await(Locking.enterAsync(lock, wait))
        : Locking.enter(lock, wait, waitKind);
  }

  private static Guard await(CompletableFuture<Guard> grant) throws InterruptedException {
    try {
      return Futures.awaitInterruptibly(grant);
    } catch (InterruptedException e) {
      grant.cancel(false);
      Futures.forget(grant.thenAccept(Guard::closeAsync));
      throw e;
    } catch (CompletionException e) {
      throw Calls.<RuntimeException>unchanged(Call.unwrap(e));
    }
  }
}
