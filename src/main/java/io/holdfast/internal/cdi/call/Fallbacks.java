package io.holdfast.internal.cdi.call;

import io.holdfast.internal.cdi.plan.Plan;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.hold.Lockable;
import io.holdfast.internal.engine.hold.SingleLock;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Annotation;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets an asynchronous method fall back on one that takes the same lock, as it does when the class
 * is {@code @Locked}. The call's result is the fallback's, so each would wait for the other. No
 * attempt follows a fallback, so the call can let go as soon as its last body has ended.
 */
final class Fallbacks {
  private static final String FALLBACK = "org.eclipse.microprofile.faulttolerance.Fallback";

  /** The calls in progress, by the name of their fallback method and each of their locks. */
  private final Map<List<String>, Map<Call, InvocationContext>> expected =
      new ConcurrentHashMap<>();

  /** Notes a call if its method has a fallback method. The result forgets it again. */
  Runnable expect(Call call, InvocationContext invocation) {
    String method = fallbackMethod(call.plan);
    if (method == null) {
      return () -> {};
    }
    List<List<String>> keys =
        call.lock.members().stream().map(member -> List.of(method, member.name())).toList();
    for (List<String> key : keys) {
      expected.compute(
          key,
          (unused, known) -> {
            Map<Call, InvocationContext> calls = known != null ? known : new ConcurrentHashMap<>();
            calls.put(call, invocation);
            return calls;
          });
    }
    return () -> {
      for (List<String> key : keys) {
        expected.computeIfPresent(
            key,
            (unused, calls) -> {
              calls.remove(call);
              return calls.isEmpty() ? null : calls;
            });
      }
    };
  }

  /** If this invocation is the fallback of a call that has its lock, has that call let go. */
  void makeWayFor(Plan plan, Lockable lock, InvocationContext invocation) {
    for (SingleLock member : lock.members()) {
      expected
          .getOrDefault(List.of(plan.site().method().getName(), member.name()), Map.of())
          .forEach(
              (call, failed) -> {
                if (call.excludes(lock)
                    && repeats(invocation, failed)
                    && isInsideFaultTolerance()) {
                  Futures.forget(call.releaseAfterBody());
                }
              });
    }
  }

  /** A fallback gets the same instance and arguments, and from SmallRye perhaps the failure too. */
  @SuppressWarnings("ReferenceEquality") // A bean's own equals() may be intercepted.
  private static boolean repeats(InvocationContext fallback, InvocationContext failed) {
    Object[] arguments = failed.getParameters();
    return fallback.getTarget() == failed.getTarget()
        && Arrays.equals(arguments, Arrays.copyOf(fallback.getParameters(), arguments.length));
  }

  /** Applications may call a fallback method directly, which must not end a call's retries. */
  private static boolean isInsideFaultTolerance() {
    return StackWalker.getInstance()
        .walk(
            frames -> frames.anyMatch(frame -> frame.getClassName().contains(".faulttolerance.")));
  }

  private static @Nullable String fallbackMethod(Plan plan) {
    for (Annotation annotation : plan.site().method().getAnnotations()) {
      if (annotation.annotationType().getName().equals(FALLBACK)) {
        try {
          return (String)
              annotation.annotationType().getMethod("fallbackMethod").invoke(annotation);
        } catch (ReflectiveOperationException e) {
          throw new IllegalStateException("Cannot read " + annotation, e);
        }
      }
    }
    return null;
  }
}
