package io.holdfast.internal.cdi;

import io.holdfast.Locked;
import io.holdfast.internal.cdi.call.Body;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.AroundTimeout;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Sees each real run of the method, from inside Fault Tolerance and every other interceptor that
 * may repeat it, move it to another thread or stop waiting for it.
 */
@Locked
@Interceptor
@Priority(Interceptor.Priority.PLATFORM_AFTER + 900)
public class BodyInterceptor implements Serializable {
  private static final long serialVersionUID = 1L;

  @AroundInvoke
  public @Nullable Object invoke(InvocationContext invocation) throws Exception {
    return Body.run(invocation);
  }

  @AroundTimeout
  public @Nullable Object timeout(InvocationContext invocation) throws Exception {
    return invoke(invocation);
  }
}
