package io.holdfast.internal.cdi.call;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** The little that we need of Vert.x, reached by name so that Netty stays out of the build. */
final class Vertx {
  private static final String CONTEXT = "io.vertx.core.Context";
  private static final String HANDLER = "io.vertx.core.Handler";

  private static final @Nullable Class<?> HANDLER_TYPE = Apis.type(HANDLER);
  private static final @Nullable MethodHandle ON_EVENT_LOOP =
      Apis.method(CONTEXT, "isOnEventLoopThread");
  private static final @Nullable MethodHandle CURRENT_CONTEXT =
      Apis.method("io.vertx.core.Vertx", "currentContext");
  private static final @Nullable MethodHandle RUN_ON_CONTEXT =
      Apis.method(CONTEXT, "runOnContext", HANDLER);
  private static final @Nullable MethodHandle EXECUTE_BLOCKING =
      Apis.method(CONTEXT, "executeBlocking", "java.util.concurrent.Callable", "boolean");

  private Vertx() {}

  static boolean onEventLoop() {
    try {
      return ON_EVENT_LOOP != null && (boolean) ON_EVENT_LOOP.invokeExact();
    } catch (Throwable e) {
      throw new IllegalStateException("Cannot tell whether this thread is an event loop", e);
    }
  }

  /**
   * Runs tasks in this thread's Vert.x context, or directly if it has none. Work that began on a
   * worker may block, so it goes back to a worker and not to the context's event loop.
   */
  static Executor currentContext() {
    Object context = Apis.call(CURRENT_CONTEXT);
    if (context == null) {
      return Runnable::run;
    }
    if (onEventLoop() || EXECUTE_BLOCKING == null) {
      return task -> Apis.call(RUN_ON_CONTEXT, context, handler(task));
    }
    return task -> Apis.call(EXECUTE_BLOCKING, context, Executors.callable(task), false);
  }

  private static Object handler(Runnable task) {
    Class<?> type = Objects.requireNonNull(HANDLER_TYPE);
    return Proxy.newProxyInstance(
        type.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) -> {
          if (method.getDeclaringClass() == Object.class) {
            return method.invoke(task, arguments);
          }
          task.run();
          return null;
        });
  }
}
