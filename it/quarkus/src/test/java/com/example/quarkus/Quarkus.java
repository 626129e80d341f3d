package com.example.quarkus;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Commands;
import com.example.harness.Fleet;
import com.example.harness.Probes;
import com.example.harness.Server;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The packaged Quarkus application. */
class Quarkus extends Server {
  static final String ADMIN_PASSWORD = "only-for-this-test";
  private static final String STARTED = "Installed features";

  Quarkus(Path directory) throws IOException {
    super(directory, Commands.JDK, "");
  }

  /** Runs Quarkus's build again, on a copy of the application with these classes added. */
  static Commands.Result build(Probes probes) throws IOException, InterruptedException {
    Path application = runner(probes).getParent();
    Commands.delete(application);
    Commands.copy(Path.of("target/quarkus-app"), application);
    Path jar = Files.createDirectories(application.resolve("providers")).resolve("probes.jar");
    try (FileSystem zip = FileSystems.newFileSystem(jar, Map.of("create", "true"))) {
      probes.copyTo(zip.getPath("/"));
    }
    return run(probes, Map.of("quarkus.launch.rebuild", "true"));
  }

  /** Starts what {@link #build} has made, and stops it again if the start succeeds. */
  static Commands.Result tryStart(Probes probes, Fleet fleet)
      throws IOException, InterruptedException {
    return run(
        probes,
        Map.of(
            "holdfast.url",
            fleet.redis.url(),
            "orders.db.url",
            fleet.database.url(),
            "orders.db.password",
            "unchecked",
            "orders.admin.password",
            ADMIN_PASSWORD,
            "quarkus.http.port",
            "0"));
  }

  private static Commands.Result run(Probes probes, Map<String, String> settings)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(Commands.JDK.resolve("bin/java").toString()));
    command.addAll(Commands.QUICK_JVM);
    command.addAll(properties(settings));
    command.addAll(List.of("-jar", runner(probes).toString()));
    return Commands.run(new ProcessBuilder(command));
  }

  private static Path runner(Probes probes) {
    return Path.of("target", "with-" + probes, "quarkus-app", "quarkus-run.jar").toAbsolutePath();
  }

  @Override
  protected void start(Map<String, String> settings) throws IOException {
    Map<String, String> own = new HashMap<>();
    settings.forEach((key, value) -> own.put(key.replaceFirst("^otel", "quarkus.otel"), value));
    own.keySet().removeIf(key -> key.endsWith(".exporter")); // Fixed by the build.
    own.replaceAll((key, value) -> key.matches(".*(delay|interval)") ? value + "ms" : value);
    own.put("quarkus.http.port", Integer.toString(port.number()));
    own.put("orders.admin.password", ADMIN_PASSWORD);
    launch(new ProcessBuilder(command(own)));
    awaitStep("the start", () -> log().contains(STARTED) || log().contains("Failed to start"));
    assertThat(log()).contains(STARTED);
  }

  List<String> command(Map<String, String> settings) throws IOException {
    List<String> command = java(settings);
    command.addAll(List.of("-jar", runner(Probes.ENDPOINTS).toString()));
    return command;
  }

  @Override
  protected String watchdogExecutor() {
    return "watchdog";
  }

  @Override
  public Reply readiness() {
    return send("GET", "/q/health/ready").join();
  }
}
