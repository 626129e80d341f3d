package com.example.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.jobs.Main;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import io.holdfast.testing.ChildJvm;
import io.holdfast.testing.RedisServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the jars that maven-shade-plugin built, and copies of them with other descriptors. */
class ShadedJarIT {
  private static final String BEANS = "META-INF/beans.xml";
  private static final String EXTENSIONS =
      "META-INF/services/jakarta.enterprise.inject.spi.Extension";
  private static final String BUILD_EXTENSIONS =
      "META-INF/services/jakarta.enterprise.inject.build.compatible.spi.BuildCompatibleExtension";

  /** Weld cannot start if all of its own classes, or SmallRye's, are beans. */
  private static final String DISCOVER =
      """
      <beans xmlns="https://jakarta.ee/xml/ns/jakartaee" version="4.0" bean-discovery-mode="%s">
        <scan><exclude name="org.jboss.**"/><exclude name="io.smallrye.**"/></scan>
      </beans>
      """;

  private static RedisServer redis;
  private static LockManager otherNode;

  @TempDir Path directory;

  @BeforeAll
  static void takeOneLock() {
    redis = RedisServer.start();
    otherNode = LockManager.create(redis.url());
    otherNode.getLock("taken").lock();
  }

  @AfterAll
  static void stop() {
    otherNode.close();
    redis.close();
  }

  @Test
  void aMergedJarLocksOnce() throws Exception {
    assertLocksOnce(run(Path.of("target/merged.jar").toString()));
  }

  @Test
  void aMergedJarLocksOnceWhenEveryClassIsABean() throws Exception {
    assertLocksOnce(run(edited("merged", jar -> discover(jar, "all"))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"kept", "dropped"})
  void aMergedJarOfLibrariesLocksOnce(String beansXml) throws Exception {
    assertLocksOnce(run(besideTheApplication("merged", beansXml)));
  }

  @Test
  void anUnmergedJarSaysWhatIsMissing() throws Exception {
    assertNamesTheServiceFile(run(Path.of("target/unmerged.jar").toString()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"annotated", "all"})
  void soDoesOneWithNeitherServiceFile(String mode) throws Exception {
    Edit edit =
        jar -> {
          discover(jar, mode);
          Files.delete(jar.getPath(BUILD_EXTENSIONS));
        };
    assertNamesTheServiceFile(run(edited("unmerged", edit)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"kept", "dropped"})
  void soDoesAnUnmergedJarOfLibraries(String beansXml) throws Exception {
    assertNamesTheServiceFile(run(besideTheApplication("unmerged", beansXml)));
  }

  private static void assertLocksOnce(String outcome) {
    assertThat(outcome).isEqualTo("free: ran, taken: LockBusyException");
  }

  private static void assertNamesTheServiceFile(String outcome) {
    assertThat(outcome)
        .startsWith("did not start")
        .contains(EXTENSIONS, "ServicesResourceTransformer");
  }

  private static String run(String classPath) throws InterruptedException {
    List<String> options = List.of("-cp", classPath, "-Dholdfast.url=" + redis.url());
    try (ChildJvm jvm = ChildJvm.start(options, Main.class, "free", "taken")) {
      String outcome = jvm.readLine();
      assertThat(jvm.awaitExit()).isZero();
      return outcome;
    }
  }

  /** The application in its own jar, and the rest in one where Holdfast's beans are not found. */
  private String besideTheApplication(String shaded, String beansXml) throws IOException {
    Edit edit =
        jar -> {
          Files.delete(jar.getPath("com/example/jobs/Jobs.class"));
          Files.delete(jar.getPath("com/example/jobs/Main.class"));
          Files.delete(jar.getPath(BEANS));
          if (beansXml.equals("kept")) {
            String own = Locked.class.getProtectionDomain().getCodeSource().getLocation().getPath();
            try (FileSystem holdfast = FileSystems.newFileSystem(Path.of(own))) {
              Files.copy(holdfast.getPath(BEANS), jar.getPath(BEANS));
            }
          }
        };
    return "target/jobs.jar" + File.pathSeparator + edited(shaded, edit);
  }

  private static void discover(FileSystem jar, String mode) throws IOException {
    Files.writeString(jar.getPath(BEANS), DISCOVER.formatted(mode));
  }

  private String edited(String shaded, Edit edit) throws IOException {
    Path copy = Files.copy(Path.of("target", shaded + ".jar"), directory.resolve("copy.jar"));
    try (FileSystem jar = FileSystems.newFileSystem(copy)) {
      edit.apply(jar);
    }
    return copy.toString();
  }

  private interface Edit {
    void apply(FileSystem jar) throws IOException;
  }
}
