package io.holdfast.internal.cdi.call;

import jakarta.interceptor.InvocationContext;
import java.util.ArrayList;
import java.util.List;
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
    try {
      return invocation.proceed();
    } finally {
      suspended.remove(suspended.size() - 1);
    }
  }

  static boolean includes(TransactionHolds transactionHolds) {
    return SUSPENDED.get().contains(transactionHolds);
  }
}
