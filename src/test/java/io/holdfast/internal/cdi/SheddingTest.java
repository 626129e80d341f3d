package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.Steps.onNewThread;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static io.holdfast.testing.Outcomes.failureOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockUnavailableException;
import io.holdfast.Locked;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An outage leaves the application server its threads. */
class SheddingTest {
  private static final int KEPT = 16;

  @ApplicationScoped
  static class Orders {
    @Locked(value = "#{name}", waitTime = "1m")
    public String place(String name, Callable<String> body) throws Exception {
      return body.call();
    }

    @Locked(value = "#{names[*]}", waitTime = "1m")
    public String all(String... names) {
      return "ran";
    }

    @Locked(value = "#{name}", waitTime = "1m")
    public CompletableFuture<String> later(String name) {
      return completedFuture("ran");
    }
  }

  private static App app(String url) {
    return new App(Orders.class).with("holdfast.url", url).with("holdfast.timeout", "500ms");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onlyTheOldestCallsStayBlocked(boolean oneName) throws Exception {
    try (RedisServer server = RedisServer.start();
        App app = app(server.url()).with("holdfast.outage.shed-after", "2s").start()) {
      Orders orders = app.get(Orders.class);
      orders.all("warm");
      server.freeze();
      List<CompletableFuture<String>> calls = new ArrayList<>();
      for (int i = 0; i < 40; i++) {
        calls.add(blockedCall(orders, oneName ? "order" : "order:" + i));
      }

      for (CompletableFuture<String> newer : calls.subList(KEPT, calls.size())) {
        assertThat(failureOf(newer))
            .isInstanceOf(LockUnavailableException.class)
            .hasMessageContaining("holdfast.outage.shed-after");
      }
      assertThatThrownBy(() -> orders.all("a", "b")).isInstanceOf(LockUnavailableException.class);
      assertThat(calls.subList(0, KEPT)).noneMatch(CompletableFuture::isDone);

      server.thaw();
      for (CompletableFuture<String> older : calls.subList(0, KEPT)) {
        assertThat(result(older)).isEqualTo("ran");
      }
      assertNoneIsShed(app, "busy");
    }
  }

  @Test
  void reentryCallsInCodeAndAsynchronousCallsAreNeverShed() throws Exception {
    try (RedisServer server = RedisServer.start();
        App app = app(server.url()).with("holdfast.wait", "0").start()) {
      Orders orders = app.get(Orders.class);
      List<CompletableFuture<String>> spared = new ArrayList<>();
      orders.place(
          "held",
          () -> {
            server.freeze();
            List<CompletableFuture<String>> calls = calls(orders, "order", KEPT + 1);
            until(() -> calls.stream().anyMatch(CompletableFuture::isDone));

            assertThat(orders.place("held", () -> "again")).isEqualTo("again");
            spared.add(orders.later("async"));
            spared.add(onNewThread(() -> lockInCode(app)));
            throughout(ofMillis(700), () -> assertThat(spared).noneMatch(c -> c.isDone()));
            server.thaw();
            until(() -> calls.stream().allMatch(CompletableFuture::isDone));
            return "";
          });
      for (CompletableFuture<String> call : spared) {
        assertThat(result(call)).isEqualTo("ran");
      }
    }
  }

  @Test
  void sheddingCanBeSwitchedOff() throws Exception {
    try (RedisServer server = RedisServer.start();
        App app =
            app(server.url())
                .with("holdfast.wait", "0")
                .with("holdfast.outage.shed-after", " Never ")
                .start()) {
      server.freeze();
      List<CompletableFuture<String>> calls = calls(app.get(Orders.class), "order", 2 * KEPT);
      throughout(ofMillis(1_500), () -> assertThat(calls).noneMatch(CompletableFuture::isDone));
      server.thaw();
      for (CompletableFuture<String> call : calls) {
        assertThat(result(call)).isEqualTo("ran");
      }
    }
  }

  @Test
  void onAClusterOnlyCallsToTheUnreachableNodeCount() throws Exception {
    try (RedisCluster cluster = RedisCluster.start();
        App app =
            app(cluster.url())
                .with("holdfast.topology", "cluster")
                .with("holdfast.outage.shed-after", "0")
                .start()) {
      Orders orders = app.get(Orders.class);
      RedisServer frozen = owner(cluster, "order");
      String elsewhere =
          IntStream.range(0, 100)
              .mapToObj(i -> "busy:" + i)
              .filter(name -> !owner(cluster, name).equals(frozen))
              .findFirst()
              .orElseThrow();
      orders.all("order", elsewhere);
      frozen.freeze();
      List<CompletableFuture<String>> calls = calls(orders, "order", 2 * KEPT);
      until(() -> calls.stream().filter(CompletableFuture::isDone).count() == KEPT);

      assertNoneIsShed(app, elsewhere);

      assertThat(calls).filteredOn(CompletableFuture::isDone).hasSize(KEPT);
      frozen.thaw();
      until(() -> calls.stream().allMatch(CompletableFuture::isDone));
    }
  }

  private static RedisServer owner(RedisCluster cluster, String name) {
    return cluster.owner(RedisCluster.slot("holdfast:" + name));
  }

  /** More calls than an outage would keep wait for a busy lock, and all get it. */
  private static void assertNoneIsShed(App app, String name) throws Exception {
    var lock = app.locks().getLock(name);
    lock.lock();
    List<CompletableFuture<String>> calls = calls(app.get(Orders.class), name, 2 * KEPT);
    until(() -> lock.info().waiters() == 2 * KEPT);
    lock.unlock();
    for (CompletableFuture<String> call : calls) {
      assertThat(result(call)).isEqualTo("ran");
    }
  }

  private static String lockInCode(App app) throws InterruptedException {
    app.locks().getLock("code").acquire(LONG).close();
    return "ran";
  }

  private static List<CompletableFuture<String>> calls(Orders orders, String name, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> onNewThread(() -> orders.place(name, () -> "ran")))
        .toList();
  }

  /** Returns once the call has begun to wait, so that the calls' ages are known. */
  private static CompletableFuture<String> blockedCall(Orders orders, String name)
      throws Exception {
    CompletableFuture<Thread> caller = new CompletableFuture<>();
    CompletableFuture<String> call =
        onNewThread(
            () -> {
              caller.complete(Thread.currentThread());
              return orders.place(name, () -> "ran");
            });
    Thread thread = result(caller);
    until(() -> call.isDone() || thread.getState() == Thread.State.WAITING);
    return call;
  }
}
