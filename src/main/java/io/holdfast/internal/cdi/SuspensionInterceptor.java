package io.holdfast.internal.cdi;

import io.holdfast.internal.cdi.call.Calls;
import io.holdfast.internal.cdi.call.Suspensions;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.Transactional;
import jakarta.transaction.Transactional.TxType;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Notes which transaction {@code @Transactional} is about to suspend, so that the method can still
 * re-enter that transaction's locks. JTA cannot tell it from one that has left the thread for good.
 */
public abstract class SuspensionInterceptor implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int BEFORE_TRANSACTIONAL = Interceptor.Priority.PLATFORM_BEFORE + 199;

  /** Null after a session has been passivated. */
  @Inject transient @Nullable LockRuntime runtime;

  @SuppressWarnings("UnnecessaryAssignment") // Nothing injects it again after passivation.
  final @Nullable Object proceed(InvocationContext invocation) throws Exception {
    if (runtime == null) {
      runtime = CDI.current().select(LockRuntime.class).get();
    }
    Calls calls = runtime.callsIfStarted();
    return calls == null ? invocation.proceed() : Suspensions.proceed(calls, invocation);
  }

  @Dependent
  @Interceptor
  @Priority(BEFORE_TRANSACTIONAL)
  @Transactional(TxType.REQUIRES_NEW)
  public static class RequiresNew extends SuspensionInterceptor {
    private static final long serialVersionUID = 1L;

    @AroundInvoke
    public @Nullable Object invoke(InvocationContext invocation) throws Exception {
      return proceed(invocation);
    }
  }

  @Dependent
  @Interceptor
  @Priority(BEFORE_TRANSACTIONAL)
  @Transactional(TxType.NOT_SUPPORTED)
  public static class NotSupported extends SuspensionInterceptor {
    private static final long serialVersionUID = 1L;

    @AroundInvoke
    public @Nullable Object invoke(InvocationContext invocation) throws Exception {
      return proceed(invocation);
    }
  }
}
