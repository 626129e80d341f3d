package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.EarLayout;
import com.example.harness.Server.Reply;
import com.example.harness.WarServer;
import io.holdfast.LockHandle;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An EAR with two WARs, in place of the order service. Payara Micro deploys no EARs. */
public interface EarScenarios extends Scenarios {
  Reply ENTERED_ONCE = new Reply(200, "entries: 1");
  Reply BUSY = new Reply(200, "busy");

  @ParameterizedTest
  @EnumSource
  @Order(STOPS + 1)
  default void theWarsOfAnEarExcludeEachOtherAndLeaveNothingBehind(EarLayout layout)
      throws Exception {
    WarServer server = (WarServer) fleet().a;
    server.undeploy();
    server.deployEar(layout);

    try {
      assertExcludes("one", "two");
      assertExcludes("two", "one");
      assertRunsAfterAWait("one");
      assertRunsAfterAWait("two");
      assertThat(server.threads())
          .as("a watchdog for each manager")
          .filteredOn("holdfast-watchdog"::equals)
          .hasSize(layout == EarLayout.IN_EACH_WAR ? 2 : 1);
    } finally {
      server.undeployEar();
    }

    fleet().assertNothingLeftOnA();
  }

  private void assertExcludes(String holder, String other) throws Exception {
    String name = fleet().newCounter();
    LockHandle gate = fleet().hold(EarLayout.GATE);
    CompletableFuture<Reply> holding = call(holder, name, "bean");

    try (gate) {
      fleet().awaitWaiter(EarLayout.GATE);
      assertThat(call(other, name, "bean").get()).isEqualTo(BUSY);
      assertThat(call(other, name, "ejb").get()).isEqualTo(BUSY);
    }

    assertThat(holding.get()).isEqualTo(ENTERED_ONCE);
    assertThat(call(other, name, "ejb").get()).isEqualTo(ENTERED_ONCE);
  }

  private void assertRunsAfterAWait(String war) throws Exception {
    String name = fleet().newCounter();
    LockHandle held = fleet().hold(name);
    CompletableFuture<Reply> reply = call(war, name, "stage");
    fleet().awaitWaiter(name);

    held.close();

    assertThat(reply.get()).isEqualTo(new Reply(200, "held: [" + name + "]"));
  }

  private CompletableFuture<Reply> call(String war, String name, String form) {
    return fleet().a.send("POST", "/%s/api/%s/%s".formatted(war, name, form));
  }
}
