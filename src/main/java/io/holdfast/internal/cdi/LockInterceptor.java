package io.holdfast.internal.cdi;

import io.holdfast.Locked;
import jakarta.annotation.Priority;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.AroundTimeout;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Takes the lock: after security, and before {@code @Transactional} at 200. */
@Locked
@Interceptor
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 190)
public class LockInterceptor implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Null after a session or a stateful EJB has been passivated. */
  @Inject transient @Nullable LockRuntime runtime;

  @AroundInvoke
  @SuppressWarnings("UnnecessaryAssignment") // Nothing injects it again after passivation.
  public @Nullable Object invoke(InvocationContext invocation) throws Exception {
    if (runtime == null) {
      runtime = CDI.current().select(LockRuntime.class).get();
    }
    return runtime.calls().invoke(invocation);
  }

  @AroundTimeout
  public @Nullable Object timeout(InvocationContext invocation) throws Exception {
    return invoke(invocation);
  }
}
