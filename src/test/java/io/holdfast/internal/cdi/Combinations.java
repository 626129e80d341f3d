package io.holdfast.internal.cdi;

import static io.holdfast.Locked.Mode.READ;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.holdfast.Locked;
import io.smallrye.faulttolerance.api.BeforeRetry;
import io.smallrye.faulttolerance.api.BeforeRetryHandler;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.eclipse.microprofile.faulttolerance.Bulkhead;
import org.eclipse.microprofile.faulttolerance.ExecutionContext;
import org.eclipse.microprofile.faulttolerance.Fallback;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.eclipse.microprofile.faulttolerance.Timeout;

/** A timeout with each choice of retry, bulkhead and fallback, and some special cases. */
abstract class Combinations {
  /** Long enough for a body to start on a busy machine before its first attempt is given up. */
  static final int TIMEOUT = 400;

  interface Body extends Supplier<CompletionStage<String>> {}

  static class Retries implements BeforeRetryHandler {
    static final AtomicInteger COUNT = new AtomicInteger();

    @Override
    public void handle(ExecutionContext context) {
      COUNT.incrementAndGet();
    }
  }

  @Locked("#{name}")
  @Timeout(TIMEOUT)
  public CompletionStage<String> timeout(String name, Body body) {
    return body.get();
  }

  @Locked("#{name}")
  @Timeout(TIMEOUT)
  @Retry(maxRetries = 2, jitter = 0)
  public CompletionStage<String> retry(String name, Body body) {
    return body.get();
  }

  @Locked("#{name}")
  @Timeout(TIMEOUT)
  @Bulkhead(3)
  public CompletionStage<String> bulkhead(String name, Body body) {
    return body.get();
  }

  @Locked("#{name}")
  @Timeout(TIMEOUT)
  @Fallback(fallbackMethod = "instead")
  public CompletionStage<String> fallback(String name, Body body) {
    return body.get();
  }

  @Locked("#{name}")
  @Timeout(TIMEOUT)
  @Retry(maxRetries = 2, jitter = 0)
  @Bulkhead(3)
  public CompletionStage<String> retryBulkhead(String name, Body body) {
    return body.get();
  }

  @Locked(value = "#{name}", permits = 2)
  @Timeout(TIMEOUT)
  @Retry(maxRetries = 2, jitter = 0)
  @Fallback(fallbackMethod = "instead")
  public CompletionStage<String> retryFallback(String name, Body body) {
    return body.get();
  }

  @Locked("#{name}")
  @Timeout(TIMEOUT)
  @Bulkhead(3)
  @Fallback(fallbackMethod = "instead")
  public CompletionStage<String> bulkheadFallback(String name, Body body) {
    return body.get();
  }

  @Locked({"#{name}", "#{name}:too"})
  @Timeout(TIMEOUT)
  @Retry(maxRetries = 2, delay = 20, jitter = 0)
  @Bulkhead(3)
  @Fallback(fallbackMethod = "instead")
  public CompletionStage<String> retryBulkheadFallback(String name, Body body) {
    return body.get();
  }

  public CompletionStage<String> instead(String name, Body body) {
    return completedFuture("fallback");
  }

  @Locked("#{name}")
  @Timeout(TIMEOUT)
  @Retry(maxRetries = 20, jitter = 0)
  @BeforeRetry(Retries.class)
  public CompletionStage<String> persistent(String name, Body body) {
    return body.get();
  }

  @Locked(value = "#{name}", mode = READ)
  @Timeout(TIMEOUT)
  @Retry(maxRetries = 1, jitter = 0)
  public CompletionStage<String> read(String name, Body body) {
    return body.get();
  }

  @Locked("#{name}")
  @Timeout(TIMEOUT)
  @Bulkhead(1)
  public CompletionStage<String> narrow(String name, Body body) {
    return body.get();
  }

  @Locked("#{name}")
  @Retry(maxRetries = 2, delay = 20, jitter = 0)
  public CompletionStage<String> delayed(String name, Body body) {
    return body.get();
  }

  @Locked("#{name}")
  @Timeout(TIMEOUT)
  @Fallback(fallbackMethod = "lockedInstead")
  public CompletionStage<String> lockedFallback(String name, Body body) {
    return body.get();
  }

  @Locked("#{name}")
  @Retry(maxRetries = 1, jitter = 0)
  @Fallback(fallbackMethod = "lockedInstead")
  public CompletionStage<String> retryLockedFallback(String name, Body body) {
    return body.get();
  }

  @Locked(value = "#{name}", waitTime = "forever")
  public CompletionStage<String> lockedInstead(String name, Body body) {
    return body.get().thenApply(value -> "fallback");
  }
}
