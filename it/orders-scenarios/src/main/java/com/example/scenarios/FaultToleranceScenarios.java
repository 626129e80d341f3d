package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Breakpoint;
import com.example.harness.Fleet;
import com.example.harness.Server.Reply;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The runtime's own Fault Tolerance gives up on a body that goes on. */
public interface FaultToleranceScenarios extends Scenarios {
  default List<String> timingOutForms() {
    return List.of("tolerant/timeout");
  }

  default List<String> retryingForms() {
    return List.of("tolerant/retry", "tolerant/locked-fallback");
  }

  @ParameterizedTest
  @MethodSource("timingOutForms")
  default void aTimeoutLeavesTheBodyItsLock(String form) throws Exception {
    assertAnsweredBeforeTheBodyEnds(form, "faulttolerance.exceptions.TimeoutException");
  }

  @Test
  default void aTimeoutWithRetryBulkheadAndFallbackLeavesTheBodyItsLock() throws Exception {
    assertAnsweredBeforeTheBodyEnds("tolerant/everything", "fallback");
  }

  @ParameterizedTest
  @MethodSource("retryingForms")
  default void aTimeoutIsFollowedByAnotherRunOnlyAfterTheBody(String form) throws Exception {
    String name = fleet().newCounter();
    CompletableFuture<Reply> reply;

    try (Breakpoint body = fleet().breakpoint(name + ".body")) {
      reply = fleet().a.post("probes/" + form + "/" + name);
      body.awaitReached();
      fleet().assertRenewed(name);
      assertThat(fleet().note(name + ".runs")).isEqualTo("1");
    }

    assertThat(reply.get()).isEqualTo(new Reply(200, "alone"));
    assertThat(fleet().note(name + ".run1")).isEqualTo("alone");
    Fleet.await("the release").until(() -> !fleet().lock(name).isLocked());
  }

  private void assertAnsweredBeforeTheBodyEnds(String form, String answer) throws Exception {
    String name = fleet().newCounter();

    try (Breakpoint body = fleet().breakpoint(name + ".body")) {
      assertThat(fleet().a.post("probes/" + form + "/" + name).get().body()).contains(answer);
      body.awaitReached();
      assertThat(fleet().lock(name).isLocked()).isTrue();
    }

    assertThat(fleet().note(name + ".run1")).isEqualTo("alone");
    Fleet.await("the release").until(() -> !fleet().lock(name).isLocked());
    assertThat(fleet().note(name + ".runs")).isEqualTo("1");
  }
}
