package io.holdfast.it.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.Leadership;
import io.holdfast.LockManager;
import io.holdfast.testing.AlertRules;
import io.holdfast.testing.Port;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.exporter.prometheus.PrometheusHttpServer;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.se.SeContainer;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The manual's alert rules. The Quarkus suite holds them to what Micrometer exports. */
class AlertRulesTest {
  private static final Path CASES = Path.of("src/test/resources/alert-cases.yml");
  private static final String NAMED_MANAGER = "holdfast.managers.jobs.url";

  private static OpenTelemetrySdk sdk;
  private static String rules;
  private static String scrape;

  static class TelemetryProducer {
    @Produces
    OpenTelemetry telemetry() {
      return sdk;
    }
  }

  @BeforeAll
  static void scrapeOpenTelemetrysExporter() throws Exception {
    rules = Files.readString(AlertRules.FILE);
    System.setProperty(NAMED_MANAGER, "memory:");
    try (Port port = Port.reserve();
        OpenTelemetrySdk exporting = exportingAt(port)) {
      sdk = exporting;
      try (SeContainer container = Containers.start(TelemetryProducer.class)) {
        LockManager locks = container.select(LockManager.class).get();
        Recorded.waitTwice(locks);
        try (Leadership lead = locks.lead("outbox", hold -> Thread.sleep(Long.MAX_VALUE))) {
          await().until(lead::isLeader);
          await().until(() -> scrape(port).contains("wait_seconds_count{kind=\"leader\""));
          scrape = scrape(port);
        }
      }
    } finally {
      System.clearProperty(NAMED_MANAGER);
    }
  }

  @Test
  void theRulesAreValid() throws Exception {
    assertThat(AlertRules.promtool("check", "rules", AlertRules.FILE.toString()))
        .contains("SUCCESS");
  }

  @Test
  void eachAlertFiresAndStaysQuiet() throws Exception {
    assertThat(AlertRules.promtool("test", "rules", CASES.toString())).contains("SUCCESS");

    String cases = Files.readString(CASES);
    assertThat(Pattern.compile("- alert: (\\w+)").matcher(rules).results().map(r -> r.group(1)))
        .isNotEmpty()
        .allSatisfy(
            alert ->
                assertThat(cases)
                    .contains("alertname: " + alert + "}")
                    .containsPattern("alertname: " + alert + "\\s+exp_alerts:"));
  }

  @Test
  void openTelemetryExportsAllThatTheRulesName() throws Exception {
    AlertRules.assertExported(rules, scrape);
  }

  @ParameterizedTest
  @CsvSource({
    "holdfast_lock_lost_total, holdfast_lock_lost",
    "'template, reason', 'template, outcome'",
    "$labels.reason, $labels.cause",
    "outcome=\"busy\", outcome=\"refused\"",
    "kind!=\"leader\", kind!=\"leaders\""
  })
  void aRuleThatNamesSomethingElseIsCaught(String right, String wrong) {
    assertThatThrownBy(() -> AlertRules.assertExported(rules.replace(right, wrong), scrape))
        .hasMessageContaining("absent(holdfast_lock_");
  }

  private static OpenTelemetrySdk exportingAt(Port port) {
    PrometheusHttpServer exporter =
        PrometheusHttpServer.builder().setHost(Port.HOST).setPort(port.number()).build();
    return OpenTelemetrySdk.builder()
        .setMeterProvider(SdkMeterProvider.builder().registerMetricReader(exporter).build())
        .build();
  }

  private static String scrape(Port port) throws IOException {
    URI metrics = URI.create("http://" + Port.HOST + ":" + port.number() + "/metrics");
    try (InputStream answer = metrics.toURL().openStream()) {
      return new String(answer.readAllBytes(), UTF_8);
    }
  }
}
