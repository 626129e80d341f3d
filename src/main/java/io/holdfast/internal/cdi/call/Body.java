package io.holdfast.internal.cdi.call;

import static io.holdfast.internal.concurrent.Futures.whenDone;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.internal.cdi.plan.Plan;
import io.holdfast.internal.concurrent.Futures;
import jakarta.interceptor.InvocationContext;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the method itself, from inside all other interceptors. Each run has one of its call's {@link
 * Turns} from its start until the method, and any result that it returned, has ended.
 */
public final class Body {
  private static final String OFFLOADED = "org.eclipse.microprofile.faulttolerance.Asynchronous";
  private static final String NON_BLOCKING =
      "io.smallrye.faulttolerance.api.AsynchronousNonBlocking";

  /** A call that does not wait for its lock still lets a retry wait for the attempt before it. */
  private static final long SHORTEST_WAIT = SECONDS.toNanos(10);

  private Body() {}

  /** Proceeds into the method, on whichever thread other interceptors have moved the call to. */
  public static @Nullable Object run(InvocationContext invocation) throws Exception {
    Object found = invocation.getContextData().get(Call.KEY);
    if (found instanceof Subscriptions subscriptions) {
      return Unis.body(subscriptions, invocation);
    }
    if (!(found instanceof Call call)) {
      throw new IllegalStateException(
          ("%s did not run: an interceptor moved it out of reach of its @Locked call, so the lock"
                  + " could be released under it; move the work to a @Locked method of another bean")
              .formatted(invocation.getMethod()));
    }
    return call.plan.returns().asynchronous()
        ? stage(call, () -> (CompletionStage<?>) invocation.proceed())
        : plain(call, invocation);
  }

  private static @Nullable Object plain(Call call, InvocationContext invocation) throws Exception {
    if (!call.turns.tryStart()) {
      if (call.calls.reentry.hasLentTurnToThisBody(call)) {
        return call.runBody(invocation::proceed);
      }
      awaitTurn(call);
    }
    try {
      return call.runBody(invocation::proceed);
    } finally {
      call.turns.finish();
    }
  }

  /**
   * Runs a body that works until its stage ends. Interceptors get a copy of that stage, because
   * cancelling the original would hide the end of the work without stopping it.
   */
  static CompletableFuture<@Nullable Object> stage(Call call, Callable<CompletionStage<?>> body)
      throws Exception {
    CompletableFuture<@Nullable Object> copy = Futures.safeToJoin();
    // An interceptor further out may have begun a span, or moved to a thread that has none.
    Trace trace = Trace.current().or(call.trace);
    if (call.turns.tryStart()) {
      start(call, trace, body, copy);
    } else if (mayBlock(call)) {
      awaitTurn(call);
      start(call, trace, body, copy);
    } else {
      startLater(call, trace, body, copy);
    }
    return copy;
  }

  /** Waiting on a worker that was set aside for this attempt keeps all of that thread's context. */
  private static boolean mayBlock(Call call) {
    return call.plan.site().isAnnotated(OFFLOADED)
        && !call.plan.site().isAnnotated(NON_BLOCKING)
        && !call.isOnItsThread()
        && !Vertx.onEventLoop();
  }

  private static void start(
      Call call,
      Trace trace,
      Callable<CompletionStage<?>> body,
      CompletableFuture<@Nullable Object> copy)
      throws Exception {
    AutoCloseable scope = trace.enter();
    try {
      CompletionStage<?> stage = call.runBody(body);
      if (stage == null) {
        throw returnedNull(call.plan);
      }
      stage.whenComplete(
          (value, failure) -> {
            call.turns.finish(); // First, so that a timely result finds the lock ready to go.
            // A fallback or a retry starts inside this completion.
            trace.run(
                failure == null
                    ? () -> copy.complete(value)
                    : () -> copy.completeExceptionally(failure));
          });
    } catch (Throwable thrown) {
      call.turns.finish();
      throw thrown;
    } finally {
      Trace.leave(scope);
    }
  }

  private static void startLater(
      Call call,
      Trace trace,
      Callable<CompletionStage<?>> body,
      CompletableFuture<@Nullable Object> copy) {
    Consumer<Throwable> fail = failure -> trace.run(() -> copy.completeExceptionally(failure));
    ThreadContext context = new ThreadContext(call.calls);
    Runnable run =
        () -> {
          try {
            start(call, trace, body, copy);
          } catch (Throwable thrown) {
            fail.accept(thrown);
          }
        };
    CompletableFuture<Boolean> turn = call.turns.request();
    whenDone(copy, (value, failure) -> turn.complete(false));
    whenDone(
        turn,
        (granted, none) -> {
          if (!granted) {
            fail.accept(givenUp(call.plan));
            return;
          }
          context.resume(
              run,
              notStarted -> {
                call.turns.finish();
                fail.accept(notStarted);
              },
              fail);
        });
  }

  /** The wait has a limit, because the earlier run may need a thread of the same pool to end. */
  private static void awaitTurn(Call call) {
    CompletableFuture<Boolean> turn = call.turns.request();
    CountDownLatch decided = new CountDownLatch(1);
    whenDone(turn, (granted, none) -> decided.countDown());
    boolean interrupted = false;
    try {
      decided.await(
          Math.max(NANOSECONDS.convert(call.plan.waitTime()), SHORTEST_WAIT), NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      interrupted = true;
    }
    if (turn.complete(false)) {
      throw new CancellationException(
          call.plan.site() + " did not run again: its earlier attempt is still running");
    }
    if (!turn.getNow(false)) {
      throw givenUp(call.plan);
    }
    if (interrupted) {
      call.turns.finish();
      throw givenUp(call.plan);
    }
  }

  static CancellationException givenUp(Plan plan) {
    return new CancellationException(
        plan.site() + " did not run: an interceptor gave this attempt up before it could start");
  }

  static NullPointerException returnedNull(Plan plan) {
    return new NullPointerException(plan.site() + " returned null instead of a result");
  }
}
