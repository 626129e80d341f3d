package com.example.harness;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/** A server that deploys the archives it finds in a directory and answers with marker files. */
public abstract class WarServer extends Server {
  private static final String CLASSES = "/WEB-INF/classes";

  private final Path war;
  private final Path ear;
  private final Markers markers;

  protected WarServer(Path directory, Path jdk, String watched, Markers markers)
      throws IOException {
    super(directory, jdk, "/orders");
    war = Files.createDirectories(directory.resolve(watched)).resolve("orders.war");
    ear = war.resolveSibling("shop.ear");
    this.markers = markers;
  }

  @Override
  void clearDirectory() throws IOException {
    super.clearDirectory();
    Files.createDirectories(war.getParent());
  }

  /** Deploys the service with its probes. */
  public void deploy() throws IOException {
    assertThat(tryDeploy(Probes.ENDPOINTS, Probes.FULL_PLATFORM))
        .as("deployed, see %s", directory)
        .isTrue();
  }

  public boolean tryDeploy(Probes... probes) throws IOException {
    Path draft = draft();
    try (FileSystem zip = FileSystems.newFileSystem(draft)) {
      for (Probes some : probes) {
        some.copyTo(zip.getPath(CLASSES));
      }
    }
    return tryDeploy(draft, war);
  }

  /** Deploys the probes with Holdfast, but without the service and its data source bean. */
  public boolean tryDeployAlone(Probes probes) throws IOException {
    Path draft = draft();
    try (FileSystem zip = FileSystems.newFileSystem(draft)) {
      Commands.delete(zip.getPath(CLASSES));
      try (DirectoryStream<Path> service =
          Files.newDirectoryStream(zip.getPath("/WEB-INF/lib"), "orders-*.jar")) {
        for (Path jar : service) {
          Files.delete(jar);
        }
      }
      probes.copyTo(zip.getPath(CLASSES));
    }
    return tryDeploy(draft, war);
  }

  private Path draft() throws IOException {
    return Files.copy(Path.of("target/orders.war"), directory.resolve("draft.war"));
  }

  private boolean tryDeploy(Path draft, Path archive) throws IOException {
    Path deployed = Path.of(archive + markers.deployed());
    Path failed = Path.of(archive + markers.failed());
    Files.deleteIfExists(deployed);
    Files.move(draft, archive, ATOMIC_MOVE);
    Files.deleteIfExists(failed);
    awaitStep("the deployment", () -> Files.exists(deployed) || Files.exists(failed));
    return Files.exists(deployed);
  }

  private boolean isDeployed() {
    return Files.exists(Path.of(war + markers.deployed()));
  }

  /** Undeploys the service, if it is deployed. */
  public void undeploy() throws IOException {
    if (isDeployed()) {
      beginUndeploy();
      awaitUndeployed();
    }
  }

  public void beginUndeploy() throws IOException {
    beginUndeploy(war);
  }

  private void beginUndeploy(Path archive) throws IOException {
    Files.deleteIfExists(Path.of(archive + markers.undeployed()));
    Files.delete(archive);
  }

  public void awaitUndeployed() {
    awaitUndeployed(war);
  }

  private void awaitUndeployed(Path archive) {
    awaitStep("the undeployment", () -> Files.exists(Path.of(archive + markers.undeployed())));
  }

  public void deployEar(EarLayout layout) throws IOException {
    assertThat(tryDeploy(layout.build(directory.resolve("draft")), ear))
        .as("deployed, see %s", directory)
        .isTrue();
  }

  public void undeployEar() throws IOException {
    beginUndeploy(ear);
    awaitUndeployed(ear);
  }

  /** What the server appends to an archive's name. */
  public record Markers(String deployed, String failed, String undeployed) {}
}
