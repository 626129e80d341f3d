package io.holdfast.internal.cdi.call;

import io.opentelemetry.context.Context;
import org.jspecify.annotations.Nullable;

/**
 * A thread's OpenTelemetry context, with its span and baggage, for work that goes on elsewhere.
 *
 * <p>A failure of the context's storage is ignored, and the work runs without the context. Thrown
 * from here, it could leave a lock held for good, or release it under a running body.
 */
final class Trace {
  /** Leaves the thread's context as it is. */
  static final Trace NONE = new Trace(null);

  private static final boolean PRESENT = Apis.present("io.opentelemetry.context.Context");

  /** Not declared as a {@link Context}, so that this class loads without OpenTelemetry. */
  private final @Nullable Object context;

  private Trace(@Nullable Object context) {
    this.context = context;
  }

  /** This thread's context. An empty one acts as {@link #NONE}. */
  static Trace current() {
    try {
      return PRESENT ? new Trace(Api.current()) : NONE;
    } catch (RuntimeException | Error expected) {
      return NONE;
    }
  }

  Trace or(Trace other) {
    return context != null ? this : other;
  }

  void run(Runnable task) {
    AutoCloseable scope = enter();
    try {
      task.run();
    } finally {
      leave(scope);
    }
  }

  /** Makes this the thread's context, until the result is passed to {@link #leave}. */
  @Nullable AutoCloseable enter() {
    try {
      return context == null ? null : Api.makeCurrent(context);
    } catch (RuntimeException | Error expected) {
      return null;
    }
  }

  static void leave(@Nullable AutoCloseable scope) {
    try {
      if (scope != null) {
        scope.close();
      }
    } catch (Exception | Error expected) {
      // See the class comment.
    }
  }

  /** Loaded only where OpenTelemetry is present. */
  private static final class Api {
    static @Nullable Object current() {
      Context context = Context.current();
      return context.equals(Context.root()) ? null : context;
    }

    @SuppressWarnings("MustBeClosedChecker") // By leave.
    static AutoCloseable makeCurrent(Object context) {
      return ((Context) context).makeCurrent();
    }
  }
}
