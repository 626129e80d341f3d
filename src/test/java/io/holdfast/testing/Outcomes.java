package io.holdfast.testing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.LockLost.Reason;
import io.holdfast.LockLostException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Assertions on how calls end. */
public final class Outcomes {
  private Outcomes() {}

  public static void assertLost(ThrowingCallable call, Reason reason) {
    assertThatExceptionOfType(LockLostException.class)
        .isThrownBy(call)
        .satisfies(lost -> assertThat(lost.reason()).isEqualTo(reason))
        .withMessageContaining(reason.name());
  }

  public static <T> T resultOf(CompletableFuture<T> future) throws Exception {
    return future.get(Timing.LONG.toSeconds(), SECONDS);
  }

  public static Throwable failureOf(CompletableFuture<?> future) {
    return assertThatExceptionOfType(ExecutionException.class)
        .isThrownBy(() -> resultOf(future))
        .actual()
        .getCause();
  }
}
