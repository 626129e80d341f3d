package io.holdfast.it.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With no locks, {@code list} prints the address and the key prefix that it has used. */
class SettingsTest {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();
  private static final String URL = REDIS.url();

  private final Cli cli = Cli.plain();
  private final Path directory;

  SettingsTest(@TempDir Path directory) {
    this.directory = directory;
  }

  @Test
  void theLaterSourceWinsWhereverItsOptionStands() throws IOException {
    Cli variables = Cli.at(URL + "/1").variable("HOLDFAST_PREFIX", "env:");
    String file = file("holdfast.url=" + URL + "/2");

    assertUses(variables.run("list").ok(), 1, "env:");
    Result fromFile = variables.run("list", "--config", file);
    assertUses(fromFile, 2, "env:");
    assertThat(fromFile.err()).contains("would prefer the variable HOLDFAST_URL");
    assertUses(variables.run("--url", URL + "/3", "list", "--config", file).ok(), 3, "env:");
    assertUses(
        variables.run(
            "--set", "url=" + URL + "/4", "list", "--url", URL, "--set=Holdfast.Prefix=a=b"),
        4,
        "a=b");
    assertUses(cli.run("--url", URL + "/5", "list", "--url", URL + "/6").ok(), 6, "holdfast:");
  }

  @Test
  void everyDocumentedKeyIsKnownAsAVariable() throws IOException {
    Map<String, String> empty = new TreeMap<>();
    Pattern.compile("(?m)^\\| `(holdfast\\.[a-z.-]+)` \\|")
        .matcher(Files.readString(Path.of("../../docs/settings.md")))
        .results()
        .forEach(key -> empty.put(key.group(1), ""));
    assertThat(empty).containsKeys("holdfast.max-hold", "holdfast.url");
    empty.put("holdfast.max-hlod", "");

    assertThat(Cli.with(empty).run("list", "--url", URL).expect(0).err())
        .hasLineCount(1)
        .contains("did you mean holdfast.max-hold?");
  }

  @Test
  void theVariablesOfAKubernetesServiceGetNoWarning() {
    Cli.at(URL)
        .variable("HOLDFAST_REDIS_SERVICE_HOST", "127.0.0.1")
        .variable("HOLDFAST_REDIS_PORT", "tcp://127.0.0.1:6379")
        .variable("HOLDFAST_REDIS_PORT_6379_TCP_PORT", "6379")
        .run("list")
        .ok();
  }

  @Test
  void aFileFromWindowsWithOtherKeysWorks() throws IOException {
    String file =
        file(
            "\ufeffholdfast.url = " + URL + "/1  \r",
            "quarkus.datasource.password=${NOT_SET}\r",
            "holdfast.node=${POD_NAME}\r",
            "holdfast.prefix: café:\r");

    assertUses(cli.run("list", "--config", file).ok(), 1, "café:");
  }

  @Test
  void referencesAreExpanded() throws IOException {
    String file =
        file(
            "app.name=shop",
            "holdfast.url=${LOCKS_URL:${OTHER_URL:" + URL + "/1}}",
            "holdfast.prefix={${app.name}}\\\\${x}");

    assertUses(cli.run("list", "--config", file).ok(), 1, "{shop}${x}");
    Cli set = cli.variable("LOCKS_URL", URL + "/2").variable("APP_NAME", "bank");
    assertUses(set.run("list", "--config", file).ok(), 2, "{bank}${x}");
  }

  @Test
  void aReferenceThatCannotBeExpandedIsNamedUnlessAnOptionReplacesIt() throws IOException {
    String file = file("holdfast.url=${LOCKS_URL}", "holdfast.prefix=${holdfast.prefix}");

    assertThat(cli.run("list", "--config", file, "--set", "prefix=a").failure(2))
        .contains("holdfast.url", "${LOCKS_URL}");
    assertThat(cli.run("list", "--config", file, "--url", URL).failure(2))
        .contains("holdfast.prefix", "refers to itself");
    assertUses(
        cli.run("list", "--config", file, "--url", URL + "/1", "--set=prefix=a").ok(), 1, "a");
  }

  @Test
  void theProfileIsProdUnlessAnotherIsChosen() throws IOException {
    String file =
        file(
            "%prod.holdfast.url=" + URL + "/1",
            "%staging,qa.holdfast.url=" + URL + "/2",
            "%dev.holdfast.url=memory:",
            "holdfast.url=" + URL + "/3");
    Files.writeString(directory.resolve("application-qa.properties"), "holdfast.prefix=qa:");

    Result unchosen = cli.run("list", "--config", file);
    assertUses(unchosen, 1, "holdfast:");
    assertThat(unchosen.err()).contains("profile prod", "--profile");
    assertUses(cli.run("list", "--config", file, "--profile", "staging").ok(), 2, "holdfast:");
    assertUses(cli.variable("QUARKUS_PROFILE", "qa").run("list", "--config", file).ok(), 2, "qa:");
    assertThat(cli.run("list", "--config", file, "--profile", "prdo").err()).contains("prdo");
    assertThat(cli.run("list", "--config", file, "--profile", "dev").failure(2))
        .contains("memory:", "cannot look");
  }

  @Test
  void aNamedManagerInheritsAndTakesTheOptions() throws IOException {
    String file =
        file(
            "holdfast.url=${NOT_SET}",
            "holdfast.prefix=${APP:shop}:",
            "holdfast.managers.jobs.url=${ALSO_NOT_SET}",
            "holdfast.managers.pay.url=" + URL + "/1");

    assertUses(cli.run("list", "--config", file, "--manager", "pay").ok(), 1, "shop:");
    assertUses(
        cli.run("--manager=PAY", "list", "--config", file, "--url", URL + "/2", "--set=prefix=p:"),
        2,
        "p:");
    assertThat(cli.run("list", "--config", file, "--manager", "pya").failure(2))
        .contains("holdfast.managers.pya.url", "jobs, pay");
    Cli variables = Cli.at(URL).variable("HOLDFAST_MANAGERS_PAY_URL", URL + "/3");
    assertUses(variables.run("list", "--manager", "pay").ok(), 3, "holdfast:");
  }

  @Test
  void aFileThatCannotBeUsedIsExplained() throws IOException {
    Path utf16 = Files.writeString(directory.resolve("a"), "holdfast.prefix=a", UTF_16);
    Path latin = Files.writeString(directory.resolve("b"), "holdfast.prefix=é", ISO_8859_1);
    Path huge = Files.writeString(directory.resolve("c"), "#".repeat(10_000_001));
    Cli at = Cli.at(URL);

    assertThat(at.run("list", "--config", utf16.toString()).failure(2)).contains("UTF-8");
    assertThat(at.run("list", "--config", latin.toString()).failure(2)).contains("UTF-8");
    assertThat(at.run("list", "--config", huge.toString()).failure(2)).contains("10 MB");
    assertThat(at.run("list", "--config", "missing").failure(2)).contains("missing");
    assertThat(at.run("list", "--config", "application.yaml").failure(2)).contains("YAML");
    assertThat(at.run("list", "--config", file("a=b")).err()).contains("no holdfast. key");
  }

  private static void assertUses(Result result, int database, String prefix) {
    assertThat(result.expect(0).out()).contains(URL + "/" + database + " ", "'" + prefix + "'");
  }

  private String file(String... lines) throws IOException {
    Path file = directory.resolve("application.properties");
    return Files.writeString(file, String.join("\n", lines)).toString();
  }
}
