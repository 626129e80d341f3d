package com.example.quarkus;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Commands;
import com.example.harness.Fleet;
import com.example.harness.Server.Reply;
import io.holdfast.LockHandle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Runs {@code mvn quarkus:dev} on a copy of the project, and edits the source under it. */
class DevModeIT {
  @Test
  void tenReloadsEachApplyTheNewAnnotationAndLeaveNoThreadOrConnection() throws Exception {
    Fleet fleet = new Fleet("dev-mode", DevMode::new);
    try {
      fleet.startOne();
      DevMode server = (DevMode) fleet.a;
      String sku = fleet.newArticle(0);
      String delivery = "stock/" + sku + "/deliveries?quantity=1";
      String prefix = "stock:";

      for (int reload = 1; reload <= 10; reload++) {
        String next = "stock" + reload + ":";
        server.editOrders(prefix, next);
        prefix = next;
        try (LockHandle held = fleet.hold(prefix + sku)) {
          // Dev mode looks for changes when a request comes, and at most every two seconds.
          Fleet.await("the reload").until(() -> server.post(delivery).get().status() == 409);
          held.ensureValid();
        }
        assertThat(server.post(delivery).get()).extracting(Reply::status).isEqualTo(200);
      }
      assertThat(server.threads()).anyMatch(name -> name.startsWith("holdfast"));
      assertThat(fleet.connectionsOf("a")).isPositive();

      // A mistake stops the application and starts no other, so nothing of Holdfast may remain.
      server.editOrders("#{sku}", "#{article}");
      Fleet.await("the refusal").until(() -> server.post(delivery).get().status() == 500);
      assertThat(server.log()).contains("#{article}");
      Fleet.await("threads and connections to end")
          .untilAsserted(
              () -> {
                assertThat(server.threads()).noneMatch(name -> name.startsWith("holdfast"));
                assertThat(fleet.connectionsOf("a")).isZero();
              });
    } finally {
      fleet.stop();
    }
  }

  private static final class DevMode extends Quarkus {
    DevMode(Path directory) throws IOException {
      super(directory);
    }

    @Override
    List<String> command(Map<String, String> settings) throws IOException {
      copyProject();
      String maven = Path.of("target/apache-maven-3.9.16/bin/mvn").toAbsolutePath().toString();
      List<String> command = new ArrayList<>(List.of(maven, "-B", "-pl", "quarkus", "-am"));
      command.addAll(List.of("compile", "quarkus:dev"));
      command.addAll(properties(settings));
      command.addAll(
          List.of(
              "-Dmaven.repo.local=" + System.getProperty("localRepository"),
              "-Djvm.args=" + String.join(" ", Commands.QUICK_JVM),
              "-Ddebug=false",
              "-Dquarkus.analytics.disabled=true",
              "-Dquarkus.console.enabled=false",
              "-Dquarkus.test.continuous-testing=disabled"));
      return command;
    }

    /** Maven wants the POM of every module, but only the service's sources are needed. */
    private void copyProject() throws IOException {
      Path project = Path.of("").toAbsolutePath().getParent();
      List<Path> parts = new ArrayList<>();
      try (Stream<Path> modules = Files.list(project)) {
        modules.map(module -> module.resolve("pom.xml")).filter(Files::exists).forEach(parts::add);
      }
      Stream.of("pom.xml", "orders/src", "quarkus/src/main")
          .map(project::resolve)
          .forEach(parts::add);
      for (Path part : parts) {
        Commands.copy(part, directory.resolve(project.relativize(part)));
      }
    }

    void editOrders(String from, String to) throws IOException {
      Path source = directory.resolve("orders/src/main/java/com/example/orders/Orders.java");
      Files.writeString(source, Files.readString(source).replace(from, to));
    }
  }
}
