package com.example.wildfly;

import com.example.harness.Commands;
import com.example.harness.WarServer;
import io.holdfast.testing.Port;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** WildFly with {@code standalone.xml}, as {@code configure.cli} leaves it. */
final class WildFly extends WarServer {
  private static final Path HOME = Path.of("target/wildfly-39.0.1.Final").toAbsolutePath();

  /** A second data source, for the probes. */
  private static final String ARCHIVE =
      """
      <datasource jndi-name="java:/jdbc/archive" pool-name="archive">
        <connection-url>${probes.archive.url}</connection-url>
        <driver>postgresql</driver>
        <security user-name="orders" password="unchecked"/>
      </datasource>
      """;

  private final Port managementPort = Port.reserve();

  WildFly(Path directory) throws IOException {
    super(
        directory, Commands.JDK, "deployments", new Markers(".deployed", ".failed", ".undeployed"));
  }

  /** Runs {@code configure.cli} on the configuration that WildFly came with. */
  static void configure() throws IOException, InterruptedException {
    Path configuration = HOME.resolve("standalone/configuration");
    Path original = configuration.resolve("standalone_xml_history/standalone.initial.xml");
    if (Files.exists(original)) {
      Files.write(configuration.resolve("standalone.xml"), Files.readAllBytes(original));
    }
    Commands.delete(HOME.resolve("modules/org/postgresql"));
    cli("--file=configure.cli");
  }

  @Override
  protected void start(Map<String, String> settings) throws IOException {
    Commands.copy(HOME.resolve("standalone/configuration"), directory.resolve("configuration"));
    Path xml = directory.resolve("configuration/standalone.xml");
    Files.writeString(
        xml,
        Files.readString(xml)
            .replace("scan-interval=\"5000\"", "scan-interval=\"200\"")
            .replace("<datasources>", "<datasources>" + ARCHIVE)
            // These two make it passivate stateful EJBs, and soon.
            .replace(" cache-ref=\"simple\"", " cache-ref=\"distributable\"")
            .replace("max-active-beans=\"10000\"", "max-active-beans=\"2\""));
    List<String> command = new ArrayList<>(properties(settings));
    command.addAll(
        List.of(
            "-Djboss.server.base.dir=" + directory,
            "-Djboss.bind.address=127.0.0.1",
            "-Djboss.bind.address.management=127.0.0.1",
            "-Djboss.http.port=" + port.number(),
            "-Djboss.https.port=0",
            "-Djboss.management.http.port=" + managementPort.number(),
            "-Djboss.tx.node.id=" + directory.getFileName()));
    launch(script("standalone.sh", command));
    awaitStep("the start", () -> log().contains("WFLYSRV0025"));
    deploy();
  }

  /** Runs a management operation, such as {@code :suspend}. */
  void manage(String operation) throws IOException, InterruptedException {
    cli("--connect", "--controller=127.0.0.1:" + managementPort.number(), "--command=" + operation);
  }

  private static void cli(String... arguments) throws IOException, InterruptedException {
    Commands.run(script("jboss-cli.sh", List.of(arguments))).expectSuccess();
  }

  private static ProcessBuilder script(String name, List<String> arguments) {
    List<String> command = new ArrayList<>(List.of("sh", HOME + "/bin/" + name));
    command.addAll(arguments);
    ProcessBuilder script = new ProcessBuilder(command);
    script.environment().put("JBOSS_HOME", HOME.toString());
    script.environment().put("JAVA_HOME", Commands.JDK.toString());
    script.environment().put("JAVA_OPTS", String.join(" ", Commands.QUICK_JVM));
    return script;
  }

  @Override
  protected String watchdogExecutor() {
    return "java:/concurrent/watchdog";
  }

  @Override
  public Reply readiness() {
    return send(managementPort, "GET", "/health/ready").join();
  }
}
