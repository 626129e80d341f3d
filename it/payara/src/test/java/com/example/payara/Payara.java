package com.example.payara;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.WarServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipFile;

/** Payara Micro. */
final class Payara extends WarServer {
  private static final String DATA_GRID = "<hazelcast-config-specific-configuration";

  private final Path jar;

  Payara(Path directory, int version, Path jdk) throws IOException {
    super(
        directory,
        jdk,
        "root/autodeploy",
        new Markers("_deployed", "_deployFailed", "_undeployed"));
    jar = Path.of("target", "payara-micro-" + version + ".jar").toAbsolutePath();
  }

  @Override
  protected void start(Map<String, String> settings) throws IOException {
    Files.writeString(directory.resolve("domain.xml"), domain());
    List<String> command = java(settings);
    // Payara 7 can hang, before any deployment, while starting its own services in parallel.
    command.add("-Dorg.glassfish.startupThreadPolicy=USE_NO_THREADS");
    command.addAll(List.of("-jar", jar.toString(), "--port", Integer.toString(port.number())));
    command.addAll(List.of("--rootdir", directory.resolve("root").toString()));
    command.addAll(List.of("--domainconfig", directory.resolve("domain.xml").toString()));
    // With --nocluster as well, the data grid starts after all.
    command.addAll(List.of("--nohazelcast", "--disablephonehome"));
    command.addAll(List.of("--addlibs", jar.resolveSibling("postgresql.jar").toString()));
    command.add("--postbootcommandfile");
    command.add(commands().toString());
    launch(new ProcessBuilder(command));
    awaitStep("the start", () -> log().contains(" ready in "));
    assertThat(log())
        .as("the data grid listens on every address")
        .doesNotContain("Data Grid Status");
    deploy();
  }

  /** The service's {@code configure.asadmin}, and a second data source for the probes. */
  private Path commands() throws IOException {
    String archive =
        """
        create-jdbc-connection-pool --datasourceclassname org.postgresql.ds.PGSimpleDataSource \
        --restype javax.sql.DataSource --steadypoolsize 1 --property user=orders archive
        set resources.jdbc-connection-pool.archive.property.url=${probes.archive.url}
        set resources.jdbc-connection-pool.archive.property.password=unchecked
        create-jdbc-resource --connectionpoolid archive jdbc/archive
        """;
    String service = Files.readString(Path.of("configure.asadmin"));
    return Files.writeString(directory.resolve("commands.asadmin"), service + archive);
  }

  /** Payara Micro's own configuration, but on loopback only and watching a directory. */
  private String domain() throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      byte[] bytes = zip.getInputStream(zip.getEntry("MICRO-INF/domain/domain.xml")).readAllBytes();
      String xml = new String(bytes, UTF_8);
      xml = edit(xml, "<network-listener ", "<network-listener address='127.0.0.1' ");
      xml = edit(xml, DATA_GRID + " enabled=\"true\"", DATA_GRID + " enabled='false'");
      xml = edit(xml, ";AUTO_SERVER=TRUE", "");
      return edit(
          xml,
          "<das-config>",
          "<das-config autodeploy-enabled='true' autodeploy-polling-interval-in-seconds='1'>");
    }
  }

  private static String edit(String xml, String from, String to) {
    assertThat(xml).contains(from);
    return xml.replace(from, to);
  }

  @Override
  protected String watchdogExecutor() {
    return "concurrent/watchdog";
  }

  @Override
  public Reply readiness() {
    return send("GET", "/health/ready").join();
  }
}
