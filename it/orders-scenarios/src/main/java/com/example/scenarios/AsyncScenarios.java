package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Breakpoint;
import com.example.harness.Fleet;
import com.example.harness.Server.Reply;
import io.holdfast.LockHandle;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Methods whose result comes later. */
public interface AsyncScenarios extends Scenarios {
  default List<String> asyncForms() {
    return List.of("stage");
  }

  @ParameterizedTest
  @MethodSource("asyncForms")
  default void anAsyncMethodWaitsWithoutBlockingAndHoldsUntilItsResult(String form)
      throws Exception {
    String name = fleet().newCounter();
    CompletableFuture<Reply> reply;

    try (Breakpoint result = fleet().breakpoint(name + ".result")) {
      try (LockHandle held = fleet().hold(name)) {
        reply = fleet().a.post("probes/" + form + "/" + name);
        fleet().note(name + ".returned");
        fleet().awaitWaiter(name);
        assertThat(result.reached()).doesNotExist();
        held.ensureValid();
      }
      result.awaitReached();
      assertThat(fleet().lock(name).info().holders()).map(h -> h.node()).containsExactly("a");
    }

    assertThat(reply.get()).isEqualTo(new Reply(200, "visitor " + name + " holds [" + name + "]"));
    Fleet.await("the release").until(() -> !fleet().lock(name).isLocked());
  }
}
