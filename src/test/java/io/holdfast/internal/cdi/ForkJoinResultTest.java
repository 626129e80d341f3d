package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.Steps.until;
import static io.holdfast.internal.concurrent.Futures.forget;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Locked;
import io.holdfast.testing.BusyWorkers;
import io.holdfast.testing.ChildJvm;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** The result of an asynchronous {@code @Locked} method, joined on a fork-join worker. */
class ForkJoinResultTest {
  @ApplicationScoped
  static class Work {
    @Locked("outer")
    public void outer(Runnable body) {
      body.run();
    }

    @Locked("inner")
    public CompletableFuture<String> inner(CompletableFuture<String> end) {
      return end;
    }
  }

  @Test
  void joiningItRunsNoOtherTask() throws Exception {
    try (ChildJvm jvm = ChildJvm.start(List.of("-XX:ActiveProcessorCount=3"), Node.class)) {
      assertThat(jvm.readLine()).isEqualTo("one holder");
    }
  }

  static final class Node {
    private Node() {}

    public static void main(String[] arguments) throws Exception {
      BusyWorkers.occupyAllButOne();
      try (App app = new App(Work.class).start()) {
        System.out.println(isEnteredTwice(app.get(Work.class)) ? "two holders" : "one holder");
      }
    }

    private static boolean isEnteredTwice(Work work) {
      AtomicBoolean inside = new AtomicBoolean();
      CompletableFuture<Boolean> overlapped = new CompletableFuture<>();
      CompletableFuture<String> end = new CompletableFuture<>();
      CompletableFuture<Thread> joiner = new CompletableFuture<>();
      Runnable first =
          () -> {
            inside.set(true);
            CompletableFuture<String> result = work.inner(end);
            forget(
                CompletableFuture.runAsync(
                    () -> work.outer(() -> overlapped.complete(inside.get()))));
            joiner.complete(Thread.currentThread());
            result.join();
            inside.set(false);
          };
      ForkJoinPool.commonPool().execute(() -> work.outer(first));
      // Polled, since waiting for a future would have this thread run the pool's tasks too.
      until(() -> joiner.isDone() && joiner.join().getState() == Thread.State.WAITING);
      end.complete("");
      until(overlapped::isDone);
      return overlapped.join();
    }
  }
}
