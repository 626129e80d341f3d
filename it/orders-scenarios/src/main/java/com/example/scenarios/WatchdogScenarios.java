package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Breakpoint;
import com.example.harness.Server;
import com.example.harness.Server.Reply;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Where renewal runs. */
public interface WatchdogScenarios extends Scenarios {
  @Test
  default void locksStayRenewedWhileTheApplicationsExecutorsAreBlocked() throws Exception {
    assertRenewedWhileBlocked(fleet().a, "application");
  }

  /** An executor makes its thread when it gets its first task, and only Holdfast has sent any. */
  @Test
  default void aNamedExecutorRunsTheWatchdogButCannotStopIt() throws Exception {
    assertThat(fleet().b.post("probes/cdi/method/" + fleet().newCounter()).get())
        .isEqualTo(Reply.OK);
    Predicate<String> ofTheExecutor = name -> name.contains("watchdog-");
    assertThat(fleet().a.threads()).noneMatch(ofTheExecutor);
    assertThat(fleet().b.threads()).anyMatch(ofTheExecutor);

    assertRenewedWhileBlocked(fleet().b, "watchdog");
  }

  private void assertRenewedWhileBlocked(Server server, String executors) throws Exception {
    String name = fleet().newCounter();
    CompletableFuture<Reply> reply;

    try (Breakpoint blocked = fleet().breakpoint(name + ".body")) {
      reply = server.post("probes/executors/" + executors + "/" + name);
      blocked.awaitReached();
      fleet().assertRenewed(name);
    }

    assertThat(reply.get()).isEqualTo(Reply.OK);
  }
}
