package io.holdfast.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockManager;
import io.holdfast.testing.RedisServer;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageTest {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  private final Cli cli = Cli.plain();

  @Test
  void helpHasExamplesAndNeedsNoSettings() {
    assertThat(cli.run("--help").ok().out())
        .contains("Examples", "Exit status", "unlock")
        .doesNotContain("\033");
    assertThat(cli.run("unlock", "-h").ok().out()).contains("Examples", "--yes", "--url");
    assertThat(cli.run().failure(2)).contains("Commands:");
  }

  @Test
  void theVersionIsThatOfTheJar() {
    String version = cli.run("--version").ok().out().strip();

    assertThat(Cli.JAR).hasFileName(version.replace(' ', '-') + "-cli.jar");
  }

  @Test
  void thereIsNoDefaultAddress() {
    assertThat(cli.run("list", "--json").failure(2)).contains("--url", "HOLDFAST_URL");
  }

  /** "hunter" stands where a password could be. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          lsit                                       | Unknown command 'lsit'
          --json                                     | Name a command
          show                                       | NAME is missing
          show a hunter                              | Too many arguments
          show a --limit=1                           | Unknown option '--limit'
          unlock -y --                               | NAME is missing
          list --limit 0                             | at least 1
          list --limit hunter                        | whole number
          list --json=hunter                         | --json
          list --password hunter                     | HOLDFAST_PASSWORD
          list -ahunter                              | Unknown option '-a'
          list --ulr=redis://:hunter@127.0.0.1:x     | Unknown option '--ulr'
          redis://:hunter@127.0.0.1:x list           | --url
          --set password hunter list                 | Unknown command;
          list --set hunter                          | KEY=VALUE
          list --set prefx=a                         | did you mean holdfast.prefix?
          list --set lease=30                        | holdfast.lease
          list --url redis://:hunter@127.0.0.1:x     | port
          list --url http://:hunter@127.0.0.1        | must start with redis://
          list --config redis://:hunter@127.0.0.1:x  | Cannot read
          list --config --url=redis://:hunter@[::1]  | --config needs a value
          list --manager redis://:hunter@127.0.0.1:x | --manager
          list --profile prod                        | --config
          watch --interval 1ms                       | 100ms
          """)
  void aMistakeGetsOneLineWithNoPassword(String arguments, String expected) {
    assertThat(Cli.at(REDIS.url()).run(arguments.split(" ")).failure(2))
        .contains(expected)
        .doesNotContain("hunter")
        .hasLineCount(1);
  }

  @Test
  void aUrlInPlaceOfANameIsQuotedWithoutItsPassword() {
    for (String command : List.of("list", "show")) {
      assertThat(Cli.at(REDIS.url()).run(command, "redis://:a hunter@127.0.0.1:x").ok().out())
          .contains("redis://***@127.0.0.1:x");
    }
  }

  @Test
  void anImpossibleNameIsRefused() {
    assertThat(Cli.at(REDIS.url()).run("show", " ").failure(2)).contains("blank");
    assertThat(Cli.at(REDIS.url()).run("list", "x".repeat(1_025)).failure(2)).contains("1,024");
  }

  @Test
  void theCompletionScriptDefinesTheCommandAndCompletesIt() {
    String script =
        """
        eval "$("$JAVA" -jar "$JAR" completion)"
        cd / && holdfast --version
        complete -p holdfast
        compopt() { :; } # The real one works only while a key is being handled.
        try() {
          COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
          _complete_holdfast && echo "<${COMPREPLY[*]}>"
        }
        try holdfast unl
        try holdfast unlock --ye
        """;

    assertThat(cli.bash(script).ok().out())
        .startsWith("holdfast ")
        .contains("-F _complete_holdfast", "<unlock>", "<--yes>");
  }

  @Test
  void onlyItsOwnJarHasTheCommandLineAndTheLicences() throws IOException, URISyntaxException {
    Path library =
        Path.of(LockManager.class.getProtectionDomain().getCodeSource().getLocation().toURI());

    assertThat(entries(library))
        .contains("io/holdfast/LockManager.class")
        .noneMatch(entry -> entry.contains("/cli/") || entry.contains("picocli"));
    assertThat(getClass().getResource("/picocli/CommandLine.class")).isNull();
    assertThat(entries(Cli.JAR))
        .contains("META-INF/LICENSE", "META-INF/NOTICE.txt", "META-INF/THIRD-PARTY.txt")
        .noneMatch(entry -> entry.startsWith("jakarta/"));
  }

  private static List<String> entries(Path jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      return zip.stream().map(ZipEntry::getName).toList();
    }
  }
}
