package io.holdfast.internal.cdi.call;

import jakarta.interceptor.InvocationContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The transactions that a thread has suspended for a call, and will resume when it returns. */
public final class Suspensions {
  private static final ThreadLocal<List<TransactionHolds>> SUSPENDED =
      ThreadLocal.withInitial(ArrayList::new);

  private Suspensions() {}

  /** Proceeds into a method that suspends the present transaction. */
  public static @Nullable Object proceed(Calls calls, InvocationContext invocation)
      throws Exception {
    TransactionHolds transactionHolds = calls.transactions.transactionHolds();
    if (transactionHolds == null) {
      return invocation.proceed();
    }
    List<TransactionHolds> suspended = SUSPENDED.get();
    suspended.add(transactionHolds);
    Object key = calls.transactions.key();
    try {
      return invocation.proceed();
    } finally {
      suspended.remove(suspended.size() - 1);
      // Payara does not resume it if a REQUIRES_NEW fails to commit. It then never ends, and its
      // locks would be renewed for good.
      if (!Objects.equals(key, calls.transactions.key())) {
        transactionHolds.release();
      }
    }
  }

  static List<TransactionHolds> all() {
    return SUSPENDED.get();
  }
}
