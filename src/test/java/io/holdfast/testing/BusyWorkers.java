package io.holdfast.testing;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;

/** Takes workers of the common pool for good, so it is only for a {@link ChildJvm}. */
public final class BusyWorkers {
  private BusyWorkers() {}

  /** A task that the last worker queues then has no idle worker to steal it. */
  public static void occupyAllButOne() throws InterruptedException {
    int others = ForkJoinPool.getCommonPoolParallelism() - 1;
    CountDownLatch occupied = new CountDownLatch(others);
    for (int i = 0; i < others; i++) {
      var unused =
          ForkJoinPool.commonPool()
              .submit(
                  () -> {
                    occupied.countDown();
                    Thread.sleep(Long.MAX_VALUE);
                    return null;
                  });
    }
    occupied.await();
  }
}
