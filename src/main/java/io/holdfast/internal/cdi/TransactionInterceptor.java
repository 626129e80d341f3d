package io.holdfast.internal.cdi;

import io.holdfast.Locked;
import io.holdfast.internal.cdi.call.Call;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.AroundTimeout;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Ties the hold to the transaction from just inside {@code @Transactional}, where a lost lock can
 * still stop the commit.
 */
@Locked
@Interceptor
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 210)
public class TransactionInterceptor implements Serializable {
  private static final long serialVersionUID = 1L;

  @AroundInvoke
  public @Nullable Object invoke(InvocationContext invocation) throws Exception {
    return Call.inTransaction(invocation);
  }

  @AroundTimeout
  public @Nullable Object timeout(InvocationContext invocation) throws Exception {
    return invoke(invocation);
  }
}
