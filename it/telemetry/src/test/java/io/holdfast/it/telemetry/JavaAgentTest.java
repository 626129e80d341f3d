package io.holdfast.it.telemetry;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockManager;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** OpenTelemetry's Java agent provides the global instance without ever setting it. */
class JavaAgentTest {

  static final class Application {
    public static void main(String[] arguments) throws InterruptedException {
      try (LockManager locks = LockManager.create("memory:")) {
        locks.getLock("stock:42").acquire(Duration.ZERO).close();
      }
    }
  }

  @Test
  void getsMetricsAndSpans(@TempDir Path directory) throws Exception {
    Path output = directory.resolve("output");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-javaagent:target/opentelemetry-javaagent.jar",
                "-Dotel.instrumentation.common.default-enabled=false",
                "-Dotel.instrumentation.opentelemetry-api.enabled=true",
                "-Dotel.traces.exporter=console",
                "-Dotel.metrics.exporter=console",
                "-Dotel.logs.exporter=none",
                "-cp",
                System.getProperty("java.class.path"),
                Application.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(2, MINUTES)).isTrue();
    } finally {
      process.destroyForcibly();
    }

    assertThat(Files.readString(output))
        .contains("name=holdfast.lock.hold,", "holdfast.outcome=granted");
  }
}
