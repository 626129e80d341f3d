package com.example.wildfly;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Breakpoint;
import com.example.harness.Fleet;
import com.example.harness.Server.Reply;
import com.example.scenarios.EarScenarios;
import com.example.scenarios.FullPlatformScenarios;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WildFlyIT implements FullPlatformScenarios, EarScenarios {
  private final Fleet fleet;

  WildFlyIT() throws Exception {
    WildFly.configure();
    fleet = new Fleet("wildfly", WildFly::new);
  }

  @Override
  public Fleet fleet() {
    return fleet;
  }

  @Test
  void aStatefulEjbLocksAfterPassivation() throws Exception {
    assertThat(fleet.a.post("probes/passivation").get())
        .isEqualTo(new Reply(200, "entries: 1, 2, 3"));
  }

  @Test
  void locksStayRenewedWhileTheServerIsSuspended() throws Exception {
    assertRenewedWhileSuspended((WildFly) fleet.a);
  }

  @Test
  void aNamedExecutorRenewsWhileTheServerIsSuspended() throws Exception {
    assertRenewedWhileSuspended((WildFly) fleet.b);
  }

  private void assertRenewedWhileSuspended(WildFly server) throws Exception {
    String name = fleet.newCounter();
    CompletableFuture<Reply> reply;

    try {
      try (Breakpoint body = fleet.breakpoint(name + ".body")) {
        reply = server.post("probes/cdi/method/" + name);
        body.awaitReached();
        server.manage(":suspend");
        assertThat(server.post("probes/executors/threads").get().status()).isEqualTo(503);
        fleet.assertRenewed(name);
      }
      assertThat(reply.get()).isEqualTo(Reply.OK);
      assertThat(fleet.lock(name).isLocked()).isFalse();
    } finally {
      server.manage(":resume");
    }
  }
}
