package com.example.harness;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/** A server that deploys the WAR it finds in a directory and answers with marker files. */
public abstract class WarServer extends Server {
  private final Path war;
  private final Path deployed;
  private final Path failed;
  private final Path undeployed;

  protected WarServer(Path directory, Path jdk, String watched, Markers markers)
      throws IOException {
    super(directory, jdk, "/orders");
    war = Files.createDirectories(directory.resolve(watched)).resolve("orders.war");
    deployed = Path.of(war + markers.deployed());
    failed = Path.of(war + markers.failed());
    undeployed = Path.of(war + markers.undeployed());
  }

  /** The first deployment also has a persistence unit, which would slow down the redeploys. */
  protected void deployWithJpa() throws IOException {
    assertThat(tryDeploy(Probes.ENDPOINTS, Probes.FULL_PLATFORM, Probes.JPA))
        .as("deployed, see %s", directory)
        .isTrue();
  }

  /** Deploys the service with its probes. */
  public void deploy() throws IOException {
    assertThat(tryDeploy(Probes.ENDPOINTS, Probes.FULL_PLATFORM))
        .as("deployed, see %s", directory)
        .isTrue();
  }

  public boolean tryDeploy(Probes... probes) throws IOException {
    Path draft = Files.copy(Path.of("target/orders.war"), directory.resolve("draft.war"));
    try (FileSystem zip = FileSystems.newFileSystem(draft)) {
      Path classes = zip.getPath("/WEB-INF/classes");
      for (Probes some : probes) {
        some.copyTo(classes);
      }
    }
    Files.deleteIfExists(deployed);
    Files.move(draft, war, ATOMIC_MOVE);
    Files.deleteIfExists(failed);
    awaitStep("the deployment", () -> Files.exists(deployed) || Files.exists(failed));
    return Files.exists(deployed);
  }

  public void beginUndeploy() throws IOException {
    Files.deleteIfExists(undeployed);
    Files.delete(war);
  }

  public void awaitUndeployed() {
    awaitStep("the undeployment", () -> Files.exists(undeployed));
  }

  /** What the server appends to the WAR's name. */
  public record Markers(String deployed, String failed, String undeployed) {}
}
