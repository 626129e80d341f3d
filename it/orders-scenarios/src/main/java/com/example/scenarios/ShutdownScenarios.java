package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Breakpoint;
import com.example.harness.Fleet;
import com.example.harness.Server;
import com.example.probes.Stage;
import io.holdfast.LockHandle;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Starting and stopping. */
public interface ShutdownScenarios extends LeaderScenarios {
  /** The prefixes of the notes from beans that lock as they start and as they are destroyed. */
  default List<String> lifecycleBeans() {
    return List.of("");
  }

  @Test
  default void startupCallbacksCanLock() throws Exception {
    for (String bean : lifecycleBeans()) {
      assertThat(fleet().note(bean + "startup")).isEqualTo("ok");
    }
  }

  @Test
  @Order(ENDS_B)
  default void onSigtermTheRunningCallFinishesTheWaiterIsWokenAndTheLeaderHandsOver()
      throws Exception {
    Server server = fleet().b;
    Stage.Step terminate = () -> assertHandsOver("b", "SIGTERM", () -> server.signal("TERM"));
    assertOrderlyStop(server, terminate, server::awaitExit);
  }

  /** Stops a server with one call running and one waiting. */
  default void assertOrderlyStop(Server server, Stage.Step beginStop, Stage.Step awaitStopped)
      throws Exception {
    Fleet fleet = fleet();
    String running = fleet.newCounter();
    String waiting = fleet.newCounter();
    for (String bean : lifecycleBeans()) {
      fleet.forget(bean + "pre-destroy");
    }

    CompletableFuture<Void> requests;

    try (LockHandle held = fleet.hold(waiting);
        Breakpoint body = fleet.breakpoint(running + ".body")) {
      requests =
          CompletableFuture.allOf(
              server.post("probes/cdi/method/" + running),
              server.post("probes/cdi/method/" + waiting));
      body.awaitReached();
      fleet.awaitWaiter(waiting);

      beginStop.run();

      assertThat(fleet.note(waiting)).startsWith("io.holdfast.LockUnavailableException");
      fleet.assertRenewed(running);
      assertThat(fleet.lock(waiting).info().waiters()).isZero();
      held.ensureValid();
    }

    assertThat(fleet.note(running)).isEqualTo("ok");
    assertThat(fleet.lock(running).isLocked()).isFalse();
    assertThat(fleet.counter(running)).isEqualTo(1);
    awaitStopped.run();
    // A stopping server may close the connection in place of a reply, so either ending will do.
    Fleet.await("both requests to end").until(requests::isDone);
    for (String bean : lifecycleBeans()) {
      assertThat(fleet.note(bean + "pre-destroy")).isEqualTo("ok");
    }
  }
}
