package io.holdfast.internal.cdi.call;

import jakarta.enterprise.inject.spi.BeanManager;
import org.jspecify.annotations.Nullable;

/** The calling thread's transaction, in terms that need no JTA. This base class knows of none. */
class Transactions {
  private static final boolean JTA =
      Apis.present("jakarta.transaction.TransactionSynchronizationRegistry");

  static Transactions find(BeanManager beans) {
    return JTA ? JtaTransactions.lookUp(beans) : new Transactions();
  }

  boolean active() {
    return false;
  }

  /** Tells one transaction from another; null outside any. */
  @Nullable Object key() {
    return null;
  }

  /** The holds that the transaction keeps, if there is one and it keeps any. */
  @Nullable TransactionHolds transactionHolds() {
    return null;
  }

  /** Has the transaction keep the call's hold; null if no commit is left that would check it. */
  @Nullable TransactionHolds enlist(Call call) {
    return null;
  }
}
