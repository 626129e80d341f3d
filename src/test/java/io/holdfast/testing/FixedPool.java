package io.holdfast.testing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A small executor, whose threads are in the test's group. */
final class FixedPool implements SharedThreads {
  private static final int SIZE = 3;

  private final ExecutorService pool;

  FixedPool(TestThreads threads) {
    pool = Executors.newFixedThreadPool(SIZE, threads);
  }

  @Override
  public int size() {
    return SIZE;
  }

  @Override
  public void execute(Runnable caller) {
    pool.execute(caller);
  }

  @Override
  public void close() throws InterruptedException {
    pool.shutdownNow();
    assertThat(pool.awaitTermination(Timing.LONG.toSeconds(), SECONDS))
        .as("all callers have ended")
        .isTrue();
  }
}
