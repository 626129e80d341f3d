package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Breakpoint;
import com.example.harness.Fleet;
import com.example.harness.Server.Reply;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Where renewal runs. */
public interface WatchdogScenarios extends Scenarios {
  @Test
  default void locksStayRenewedWhileTheApplicationsExecutorsAreBlocked() throws Exception {
    String name = fleet().newCounter();
    CompletableFuture<Reply> reply;

    try (Breakpoint blocked = fleet().breakpoint(name + ".body")) {
      reply = fleet().a.post("probes/executors/application/" + name);
      blocked.awaitReached();
      fleet().assertRenewed(name);
    }

    assertThat(reply.get()).isEqualTo(Reply.OK);
  }

  @Test
  default void renewalRunsOnTheNamedExecutorAndStopsWhenThatIsBlocked() throws Exception {
    String name = fleet().newCounter();
    CompletableFuture<Reply> reply;

    try (Breakpoint body = fleet().breakpoint(name + ".body")) {
      reply = fleet().b.post("probes/cdi/method/" + name);
      body.awaitReached();
      fleet().assertRenewed(name);
    }
    assertThat(reply.get()).isEqualTo(Reply.OK);

    try (Breakpoint blocked = fleet().breakpoint(name + ".body")) {
      reply = fleet().b.post("probes/executors/watchdog/" + name);
      blocked.awaitReached();
      Fleet.await("the lease to run out").until(() -> !fleet().lock(name).isLocked());
    }
    assertThat(reply.get().body()).startsWith(TransactionScenarios.LOST);
  }
}
