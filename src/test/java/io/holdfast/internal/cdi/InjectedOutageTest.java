package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.Steps.onNewThread;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static io.holdfast.testing.Outcomes.failureOf;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockLost;
import io.holdfast.LockLostException;
import io.holdfast.LockTesting;
import io.holdfast.LockTesting.Outage;
import io.holdfast.LockUnavailableException;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** {@link LockTesting#outage} on the manager that a container injects. */
class InjectedOutageTest {
  @ApplicationScoped
  static class Orders {
    private final CompletableFuture<LockLost> loss = new CompletableFuture<>();

    @Locked("#{name}")
    public String place(String name, Callable<String> body) throws Exception {
      return body.call();
    }

    void onLoss(@Observes LockLost lost) {
      loss.complete(lost);
    }

    CompletableFuture<LockLost> loss() {
      return loss;
    }
  }

  @Test
  void aLockedMethodIsUnavailableUntilTheOutageEnds() throws Exception {
    try (App app =
        new App(Orders.class)
            .with("holdfast.url", "memory:")
            .with("holdfast.wait", "100ms")
            .start()) {
      Orders orders = app.get(Orders.class);

      try (Outage outage = LockTesting.outage(app.locks())) {
        assertThatThrownBy(() -> orders.place("order", () -> "ran"))
            .isInstanceOf(LockUnavailableException.class);
      }

      assertThat(orders.place("order", () -> "ran")).isEqualTo("ran");
    }
  }

  @Test
  void aRunningMethodLosesItsLock() throws Exception {
    try (App app = new App(Orders.class).with("holdfast.lease", "1500ms").start()) {
      Orders orders = app.get(Orders.class);
      Callable<String> outlastTheLease =
          () -> {
            try (Outage outage = LockTesting.outage(app.locks())) {
              return result(orders.loss()).lockName();
            }
          };

      assertThatThrownBy(() -> orders.place("order", outlastTheLease))
          .isInstanceOf(LockLostException.class);

      assertThat(result(orders.loss()).reason()).isEqualTo(LockLost.Reason.UNREACHABLE);
    }
  }

  @Test
  void callsBeyondSixteenAreShedAndTheRestRunAfterwards() throws Exception {
    App app = new App(Orders.class).with("holdfast.wait", "1m");
    try (App started = app.with("holdfast.outage.shed-after", "200ms").start()) {
      Orders orders = started.get(Orders.class);
      Map<Boolean, List<CompletableFuture<String>>> byShed;
      try (Outage outage = LockTesting.outage(started.locks())) {
        List<CompletableFuture<String>> calls =
            IntStream.range(0, 20)
                .mapToObj(n -> onNewThread(() -> orders.place("order:" + n, () -> "ran")))
                .toList();
        until(() -> calls.stream().filter(CompletableFuture::isDone).count() >= 4);
        byShed = calls.stream().collect(partitioningBy(CompletableFuture::isDone));
      }

      assertThat(byShed.get(true))
          .hasSize(4)
          .allSatisfy(call -> assertThat(failureOf(call)).hasMessageContaining("shed-after"));
      assertThat(orders.place("next", () -> "ran")).isEqualTo("ran");
      for (CompletableFuture<String> kept : byShed.get(false)) {
        assertThat(result(kept)).isEqualTo("ran");
      }
    }
  }
}
