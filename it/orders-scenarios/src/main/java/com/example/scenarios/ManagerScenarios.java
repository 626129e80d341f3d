package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Breakpoint;
import com.example.harness.Fleet;
import com.example.harness.Server.Reply;
import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A second manager, on a Redis of its own that it logs in to with a {@code @ForLocks} bean. */
public interface ManagerScenarios extends Scenarios {
  @ParameterizedTest
  @ValueSource(strings = {"annotation", "manager", "lock"})
  default void aNamedManagerLocksOnItsOwnRedis(String form) throws Exception {
    DistributedLock report = fleet().jobLocks.getLock("report");
    CompletableFuture<Reply> reply;

    try (LockHandle namesake = fleet().hold("report");
        Breakpoint body = fleet().breakpoint("report.body")) {
      reply = fleet().a.post("probes/jobs/" + form);
      body.awaitReached();
      assertThat(report.info().holders()).map(h -> h.node()).containsExactly("a");
      namesake.ensureValid();
    }

    assertThat(reply.get()).isEqualTo(Reply.OK);
    Fleet.await("the release").until(() -> !report.isLocked());
  }
}
