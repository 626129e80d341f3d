package io.holdfast.internal.cdi.call;

import jakarta.enterprise.inject.spi.BeanManager;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The calling thread's transaction, in terms that need no JTA. This base class knows of none. */
class Transactions {
  private static final boolean JTA =
      Apis.present("jakarta.transaction.TransactionSynchronizationRegistry");

  static Transactions find(BeanManager beans) {
    return JTA ? JtaTransactions.lookUp(beans) : new Transactions();
  }

  /** Whether there is a transaction that has not begun to end. It may be marked for rollback. */
  boolean active() {
    return false;
  }

  /** Whether it is active and not marked for rollback. */
  boolean canCommit() {
    return false;
  }

  /** Says why {@link #canCommit} is false, for an error message. */
  final String whyNoCommit() {
    return key() == null
        ? "this thread has no JTA transaction; add @Transactional, or begin one first"
        : "this thread's transaction is marked for rollback, has timed out or has ended";
  }

  /** Does nothing without an active transaction. */
  void setRollbackOnly() {}

  /** Tells one transaction from another; null outside any. */
  @Nullable Object key() {
    return null;
  }

  /** The holds that the transaction keeps, if there is one and it has been {@link #join}ed. */
  @Nullable TransactionHolds transactionHolds() {
    return null;
  }

  /**
   * Registers with the thread's transaction if need be, and returns its holds. Returns null if
   * there is no transaction, or it refuses the registration.
   */
  @Nullable TransactionHolds join() {
    return null;
  }

  /** Returns a check of whether the calling thread is in this transaction, or will resume it. */
  BooleanSupplier serves(TransactionHolds transactionHolds) {
    return () -> false;
  }
}
