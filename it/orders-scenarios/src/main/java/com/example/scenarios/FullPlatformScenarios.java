package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Breakpoint;
import com.example.harness.Fleet;
import com.example.harness.Probes;
import com.example.harness.Server.Reply;
import com.example.harness.Ticks;
import com.example.harness.WarServer;
import com.example.probes.Stage;
import io.holdfast.LockHandle;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Every shared scenario, and those that need EJBs, managed threads or a WAR. */
public interface FullPlatformScenarios extends ServiceScenarios {
  @Override
  default List<String> forms() {
    return Stream.concat(
            ServiceScenarios.super.forms().stream(), Stream.of("ejb/required", "ejb/requires-new"))
        .toList();
  }

  @Override
  default List<Fence> fences() {
    Stream<Fence> own =
        Stream.of(
            new Fence("platform-fenced/ejb", Fence.MAIN),
            new Fence("platform-fenced/jndi", Fence.ARCHIVE),
            new Fence("platform-fenced/java-app", Fence.ARCHIVE),
            new Fence("platform-fenced/java-module", Fence.ARCHIVE));
    return Stream.concat(ServiceScenarios.super.fences().stream(), own).toList();
  }

  @Override
  default List<String> nestedFences() {
    return List.of("fenced/nested", "platform-fenced/nested-ejb");
  }

  @Override
  default List<String> lifecycleBeans() {
    return List.of("", "ejb-");
  }

  @Test
  default void anEjbThrowsLockExceptionsUnwrapped() throws Exception {
    String name = fleet().newCounter();

    try (LockHandle held = fleet().hold(name)) {
      assertThat(fleet().a.post("probes/ejb/impatient/" + name).get().body())
          .startsWith("io.holdfast.LockBusyException");
      held.ensureValid();
    }
  }

  @Test
  default void anEjbTimerRunsUnderTheLock() throws Exception {
    String name = fleet().newCounter();

    try (Breakpoint body = fleet().breakpoint(name + ".body")) {
      assertThat(fleet().a.post("probes/timer/" + name).get().status()).isEqualTo(204);
      body.awaitReached();
      assertThat(fleet().lock(name).isLocked()).isTrue();
    }

    Fleet.await("the release").until(() -> !fleet().lock(name).isLocked());
    assertThat(fleet().counter(name)).isEqualTo(1);
  }

  @Test
  default void anAsyncMethodThatHadToWaitKeepsItsNamingContext() throws Exception {
    String name = fleet().newCounter();
    LockHandle held = fleet().hold(name);
    CompletableFuture<Reply> reply = fleet().a.post("probes/naming/" + name);
    fleet().awaitWaiter(name);

    held.close();

    assertThat(reply.get()).isEqualTo(new Reply(200, "orders"));
  }

  @Test
  default void jpaLosesNoUpdate() throws Exception {
    String name = fleet().newCounter();

    assertThat(fleet().crowd(6, 4, "probes/jpa/" + name)).containsOnly(Reply.OK);

    assertThat(fleet().counter(name)).isEqualTo(24);
  }

  @Test
  default void aLockLostWhileJpaFlushesRollsItBack() throws Exception {
    String name = fleet().newCounter();
    CompletableFuture<Reply> reply;

    try (Connection blocker = fleet().database.block("counters")) {
      reply = fleet().a.post("probes/jpa/" + name);
      Fleet.await("the flush").until(() -> fleet().database.blockedStatements() == 1);
      fleet().lock(name).forceUnlock();
      fleet().note(name + ".lost");
      blocker.rollback();
    }

    assertThat(reply.get().body()).startsWith(LOST);
    assertThat(fleet().counter(name)).isZero();
  }

  @Test
  default void theWatchdogAndCallbacksRunOnManagedThreads() throws Exception {
    String name = fleet().newCounter();
    // An asynchronous grant is delivered on a callback thread.
    assertThat(fleet().a.post("probes/stage/" + name).get().status()).isEqualTo(200);

    assertThat(fleet().a.post("probes/executors/threads").get().body().lines())
        .filteredOn(thread -> !thread.contains("holdfast-redis"))
        .map(thread -> thread.replaceFirst("leader-.*", "leader"))
        .containsOnly(
            "managed holdfast-watchdog", "managed holdfast-callback", "managed holdfast-leader");
  }

  @Test
  default void leadersRunInTheirModuleAndOnEjbs() throws Exception {
    assertThat(fleet().note("plain-a")).isEqualTo("managed in orders");
    assertThat(fleet().note("singleton-a")).isEqualTo("[singleton:a]");
    assertThat(fleet().note("stateless-a")).isEqualTo("com.example.ee.LeaderView");
  }

  @Test
  @Order(UNDEPLOYS)
  default void onUndeployTheRunningCallFinishesTheWaiterIsWokenAndTheLeaderHandsOver()
      throws Exception {
    WarServer server = (WarServer) fleet().a;
    Stage.Step undeploy =
        () -> {
          Fleet.await("the EJB to lead").until(() -> fleet().lock("singleton:a").isLocked());
          fleet().forget("runs-at-pre-destroy-a");
          assertHandsOver("a", "an undeploy", server::beginUndeploy);
        };
    assertAReservationOutlives(
        () -> {
          assertOrderlyStop(server, undeploy, server::awaitUndeployed);
          assertThat(fleet().note("runs-at-pre-destroy-a")).isEqualTo("false");
          server.deploy();
        });
  }

  @Test
  @Order(UNDEPLOYS)
  default void tenRedeploysLeaveNoThreadOrConnection() throws Exception {
    WarServer server = (WarServer) fleet().a;
    Ticks ticks = Ticks.ledBy("a", fleet());
    for (int i = 0; i < 10; i++) {
      server.undeploy();
      server.deploy();
      waitForALockAndUseIt(server);
      assertThat(server.post("probes/jobs/annotation").get()).isEqualTo(Reply.OK);
    }
    assertThat(ticks.awaitLeaderAndCandidate().node()).isEqualTo("b");
    ticks.assertLedInTurnBy("a", "b");
    assertThat(server.threads()).anyMatch(name -> name.startsWith("holdfast"));
    assertThat(fleet().connectionsOf("a")).isPositive();
    assertThat(fleet().jobConnectionsOf("a")).isPositive();

    server.undeploy();

    fleet().assertNothingLeftOnA();
    server.deploy();
  }

  @Test
  @Order(STOPS)
  default void aWrongAnnotationFailsTheDeployment() throws Exception {
    WarServer server = (WarServer) fleet().a;
    server.undeploy();

    assertThat(server.tryDeploy(Probes.WRONG_ANNOTATIONS)).isFalse();

    WrongAnnotations.assertReportedIn(server.log());
    fleet().assertNothingLeftOnA();
  }

  /** Both servers have a built-in default database, which must not stand in for a missing one. */
  @Test
  @Order(STOPS)
  default void aMissingDataSourceOrManagerFailsTheDeployment() throws Exception {
    WarServer server = (WarServer) fleet().a;
    server.undeploy();

    assertThat(server.tryDeployAlone(Probes.UNCONFIGURED)).isFalse();

    WrongAnnotations.assertUnconfiguredReportedIn(server.log());
    fleet().assertNothingLeftOnA();
  }

  @Test
  @Order(STOPS)
  default void anUnknownJndiNameFailsTheDeployment() throws Exception {
    WarServer server = (WarServer) fleet().a;
    server.undeploy();

    assertThat(server.tryDeployAlone(Probes.UNKNOWN_DATA_SOURCE)).isFalse();

    WrongAnnotations.assertUnknownDataSourceReportedIn(server.log());
    fleet().assertNothingLeftOnA();
  }

  /** Waiting brings the subscriber's thread and connection to life as well. */
  private void waitForALockAndUseIt(WarServer server) throws Exception {
    String name = fleet().newCounter();
    LockHandle held = fleet().hold(name);
    var reply = server.post("probes/cdi/method/" + name);
    fleet().awaitWaiter(name);
    held.close();
    assertThat(reply.get()).isEqualTo(Reply.OK);
  }
}
