package io.holdfast.testing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;

/**
 * Waits for futures that only wait. On a worker of the common pool, a future's own {@code get} and
 * {@code join} also run the tasks that are queued behind the caller.
 */
public final class Futures {
  private Futures() {}

  public static <T> T resultOf(CompletableFuture<T> future) throws Exception {
    if (!completionOf(future).tryAcquire(Timing.LONG.toSeconds(), SECONDS)) {
      throw new TimeoutException("The future is not complete after " + Timing.LONG);
    }
    return future.get();
  }

  public static Throwable failureOf(CompletableFuture<?> future) {
    return assertThatExceptionOfType(ExecutionException.class)
        .isThrownBy(() -> resultOf(future))
        .actual()
        .getCause();
  }

  /** Waits through interrupts and with no time limit. */
  public static <T> T join(CompletableFuture<T> future) {
    completionOf(future).acquireUninterruptibly();
    return future.join();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The outcome is read from the future itself.
  private static Semaphore completionOf(CompletableFuture<?> future) {
    Semaphore complete = new Semaphore(0);
    future.whenComplete((result, failure) -> complete.release());
    return complete;
  }
}
