package com.example.quarkus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Breakpoint;
import com.example.harness.Commands;
import com.example.harness.Fleet;
import com.example.harness.Probes;
import com.example.harness.Server.Reply;
import com.example.scenarios.ServiceScenarios;
import com.example.scenarios.TransactionScenarios;
import com.example.scenarios.WrongAnnotations;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.holdfast.testing.AlertRules;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

class QuarkusIT implements ServiceScenarios {
  private final Fleet fleet;

  QuarkusIT() throws Exception {
    Quarkus.build(Probes.ENDPOINTS).expectSuccess();
    fleet = new Fleet("quarkus", Quarkus::new);
  }

  @Override
  public Fleet fleet() {
    return fleet;
  }

  @Override
  public List<String> asyncForms() {
    return List.of("event-loop/uni", "event-loop/stage");
  }

  @Override
  public List<String> timingOutForms() {
    return List.of("tolerant/timeout", "tolerant-reactive/uni", "tolerant-reactive/offloaded-uni");
  }

  @Override
  public List<String> retryingForms() {
    return List.of(
        "tolerant/retry",
        "tolerant/locked-fallback",
        "tolerant-reactive/uni-retry",
        "tolerant-reactive/stage-retry");
  }

  @Test
  void aBlockingMethodIsRefusedOnAnEventLoop() throws Exception {
    assertThat(fleet.a.post("probes/event-loop/blocking/any").get().body())
        .startsWith("java.lang.IllegalStateException")
        .contains("event loop");
  }

  @Test
  void anOperatorSeesWhoHoldsALockAndForcesItOpen() throws Exception {
    String name = fleet.newCounter();
    Instant before = Instant.now().minusSeconds(1);
    CompletableFuture<Reply> call;

    try (Breakpoint body = fleet.breakpoint(name + ".body")) {
      call = fleet.b.post("probes/cdi/method/" + name + "?ending=lose");
      body.awaitReached();

      assertThat(json("?prefix=" + name).findValuesAsText("name")).containsExactly(name);
      assertThat(json("?prefix=counter*")).isEmpty();
      JsonNode holder = json("/" + name).get("holders").get(0);
      assertThat(holder.get("node").asText()).isEqualTo("b");
      assertThat(Instant.parse(holder.get("since").asText())).isBetween(before, Instant.now());

      assertThat(fleet.a.send("DELETE", "/api/admin/locks/" + name).get().status()).isEqualTo(401);
      assertThat(admin("DELETE", "/" + name).status()).isEqualTo(204);
    }

    assertThat(call.get().body()).startsWith(TransactionScenarios.LOST);
    assertThat(admin("DELETE", "/" + name).status()).isEqualTo(404);
    assertThat(admin("GET", "/" + "x".repeat(1025)).status()).isEqualTo(400);
  }

  @Test
  void prometheusSeesWaitsThroughMicrometer() throws Exception {
    String name = fleet.newCounter();
    assertThat(fleet.a.post("probes/cdi/method/" + name).get()).isEqualTo(Reply.OK);

    assertThat(fleet.a.send("GET", "/q/metrics").get().body().lines())
        .filteredOn(line -> line.startsWith("holdfast_lock_wait_seconds_count"))
        .anyMatch(line -> line.contains("\"granted\"") && line.contains("template=\"#{name}\""))
        .allMatch(line -> line.contains("manager=\""))
        .noneMatch(line -> line.contains(name));
  }

  @Test
  void prometheusGetsAllThatTheAlertRulesName() throws Exception {
    assertThat(fleet.a.post("probes/cdi/method/" + fleet.newCounter()).get()).isEqualTo(Reply.OK);

    AlertRules.assertExported(
        Files.readString(AlertRules.FILE), fleet.a.send("GET", "/q/metrics").get().body());
  }

  /** This is how Quarkus is redeployed. */
  @Test
  @Order(UNDEPLOYS)
  void aRestartHandsOverTheLeadAndKeepsAReservation() throws Exception {
    assertAReservationOutlives(
        () -> {
          assertHandsOver("a", "SIGTERM", () -> fleet.a.signal("TERM"));
          fleet.restartA();
        });
  }

  @Test
  @Order(STOPS)
  void aWrongAnnotationFailsTheBuild() throws Exception {
    Commands.Result build = Quarkus.build(Probes.WRONG_ANNOTATIONS);

    assertThat(build.exitCode()).isNotZero();
    WrongAnnotations.assertReportedIn(build.output());
  }

  /** Which data sources there are is known only when the application starts. */
  @Test
  @Order(STOPS)
  void anUnknownDataSourceFailsTheStart() throws Exception {
    Quarkus.build(Probes.UNKNOWN_DATA_SOURCE).expectSuccess();

    Commands.Result start = Quarkus.tryStart(Probes.UNKNOWN_DATA_SOURCE, fleet);

    assertThat(start.exitCode()).isNotZero();
    WrongAnnotations.assertUnknownDataSourceReportedIn(start.output());
  }

  private JsonNode json(String path) throws Exception {
    Reply reply = admin("GET", path);
    assertThat(reply.status()).as(reply.body()).isEqualTo(200);
    return new ObjectMapper().readTree(reply.body());
  }

  private Reply admin(String method, String path) {
    byte[] login = ("admin:" + Quarkus.ADMIN_PASSWORD).getBytes(UTF_8);
    String basic = "Basic " + Base64.getEncoder().encodeToString(login);
    return fleet.a.send(method, "/api/admin/locks" + path, "Authorization", basic).join();
  }
}
