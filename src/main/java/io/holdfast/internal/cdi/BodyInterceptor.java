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
 * Makes {@code currentHold()} work in the method's body after Fault Tolerance has moved the call to
 * another thread, as {@code @Asynchronous} and a delayed {@code @Retry} do.
 */
@Locked
@Interceptor
@Priority(Interceptor.Priority.PLATFORM_AFTER + 900)
public class BodyInterceptor implements Serializable {
  private static final long serialVersionUID = 1L;

  @AroundInvoke
  public @Nullable Object invoke(InvocationContext invocation) throws Exception {
    return Call.inBody(invocation);
  }

  @AroundTimeout
  public @Nullable Object timeout(InvocationContext invocation) throws Exception {
    return invoke(invocation);
  }
}
