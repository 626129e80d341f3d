package io.holdfast.faults;

import static io.holdfast.internal.concurrent.Futures.forget;
import static io.holdfast.testing.Timing.LONG;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockManager;
import io.holdfast.testing.BusyWorkers;
import io.holdfast.testing.ChildJvm;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/**
 * A fork-join worker that waits for a {@code CompletableFuture} runs its pool's other tasks
 * meanwhile. Such a task would re-enter every lock that the worker holds.
 */
@LockTests
class ForkJoinTest {
  enum Call {
    UNLOCK,
    CLOSE,
    MULTI_LOCK_WITH_LEASE,
    INFO,
    LIST,
    FORCE_UNLOCK,
    JOIN_ACQUIRE_ASYNC,
    JOIN_STAGE_AFTER_CLOSE_ASYNC;

    void make(LockManager locks) throws InterruptedException {
      DistributedLock inner = locks.getLock("inner");
      switch (this) {
        case UNLOCK -> {
          DistributedLock both = locks.getMultiLock("inner", "other");
          both.lock();
          both.unlock();
        }
        case CLOSE -> locks.getMultiLock("inner", "other").acquire(LONG).close();
        case MULTI_LOCK_WITH_LEASE ->
            locks.getMultiLock("inner", "other").withLease(LONG).acquire(LONG).close();
        case INFO -> inner.info();
        case LIST -> locks.list("inner", 1);
        case FORCE_UNLOCK -> inner.forceUnlock();
        case JOIN_ACQUIRE_ASYNC -> inner.acquireAsync(LONG).join().close();
        case JOIN_STAGE_AFTER_CLOSE_ASYNC ->
            inner.acquire(LONG).closeAsync().thenRun(() -> {}).toCompletableFuture().join();
      }
    }
  }

  @Test
  void noCallRunsAnotherTaskOnItsCallersThread(Rig rig) throws Exception {
    Relay relay = rig.closeLater(Relay.to(rig.servers().get(0).getPort()));
    relay.delay(Duration.ofMillis(5));
    List<String> options = List.of("-XX:ActiveProcessorCount=4");
    ChildJvm jvm = rig.closeLater(ChildJvm.start(options, Node.class, relay.url(), rig.prefix()));

    for (Call call : Call.values()) {
      assertThat(jvm.readLine()).isEqualTo(call + ": one holder");
    }
    assertThat(jvm.awaitExit()).isZero();
  }

  static final class Node {
    private Node() {}

    public static void main(String[] arguments) throws Exception {
      Map<String, String> settings =
          Map.of("holdfast.url", arguments[0], "holdfast.prefix", arguments[1]);
      BusyWorkers.occupyAllButOne();
      try (LockManager locks = LockManager.create(settings)) {
        for (Call call : Call.values()) {
          System.out.println(
              call + (isEnteredTwice(locks, call) ? ": two holders" : ": one holder"));
        }
      }
    }

    private static boolean isEnteredTwice(LockManager locks, Call call) throws Exception {
      DistributedLock outer = locks.getLock("outer");
      AtomicBoolean inside = new AtomicBoolean();
      CompletableFuture<Boolean> overlapped = new CompletableFuture<>();
      Runnable second =
          () -> {
            outer.lock();
            boolean overlap = inside.get();
            outer.unlock();
            overlapped.complete(overlap);
          };
      CompletableFuture<Object> first = new CompletableFuture<>();
      var unused =
          ForkJoinPool.commonPool()
              .submit(
                  () -> {
                    outer.lock();
                    inside.set(true);
                    forget(CompletableFuture.runAsync(second));
                    call.make(locks);
                    inside.set(false);
                    outer.unlock();
                    return first.complete(null);
                  });
      // Polled, since waiting for a future would have this thread run the pool's tasks too.
      while (!first.isDone() || !overlapped.isDone()) {
        MILLISECONDS.sleep(5);
      }
      return overlapped.get();
    }
  }
}
