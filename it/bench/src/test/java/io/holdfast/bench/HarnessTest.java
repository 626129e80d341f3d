package io.holdfast.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.bench.Client.Mutex;
import io.holdfast.bench.Round.Sample;
import io.holdfast.bench.Workload.Network;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The benchmark can tell good from bad. Nothing here asserts that anything is fast. */
class HarnessTest {
  @Test
  void aLockThatDoesNotExcludeFailsTheRound() {
    Workload hot = Workload.all().stream().filter(Workload::contended).findFirst().orElseThrow();
    List<Mutex> broken = Collections.nCopies(8, new Mutex(() -> {}, () -> {}));

    assertThatThrownBy(() -> Round.run(hot, broken, Duration.ofMillis(500)))
        .hasMessageContaining("Two threads held the lock at once");
  }

  @Test
  void aStarvedThreadShowsInTheShare() {
    Score score = new Score(2);
    score.add(new Sample(100, List.of(90L, 10L), 100, Round.histogram()), 0.001);
    score.add(new Sample(300, List.of(290L, 10L), 300, Round.histogram()), 0.003);

    assertThat(score.leastShare()).isEqualTo(0.1);
    assertThat(score.pairsPerSecond()).isEqualTo(new Spread(200, 100, 300));
    assertThat(score.redisMicrosPerPair()).isEqualTo(10);
  }

  @Test
  void theDelayRowsAreDelayed() throws Exception {
    try (Servers servers = new Servers()) {
      assertThat(servers.pingMillis(Network.DELAYED)).isGreaterThanOrEqualTo(1);
    }
  }

  @Test
  void aShortRunReportsEveryContenderAndDrawsThem(@TempDir Path directory) throws Exception {
    Report report = Bench.run(options("solo relay trips --rounds 1 --seconds 0.2 --warmup 0.05"));
    report.write(directory.resolve("results.md"));

    assertThat(directory.resolve("results.md"))
        .content()
        .contains("| relay | Holdfast |", "| relay | Redisson |", "| relay | Spring |")
        .contains("| Holdfast | 2 | 0 |", "| SET NX + DEL | 2 |");
    String drawn =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(directory.resolve(Report.CHART).toFile())
            .getDocumentElement()
            .getTextContent();
    assertThat(drawn).contains("solo", "relay", "Holdfast", "Redisson", "Spring", "SET NX + DEL");
  }

  @Test
  void theFencedRowCountsTheStatementsOnBothDatabases() throws Exception {
    Report report = Bench.run(options("fenced --rounds 1 --seconds 0.05 --warmup 0.05"));

    assertThat(report.markdown())
        .containsPattern("PostgreSQL [\\d.]+ \\| 1 \\|.* \\| 2 \\| 3 \\|\n")
        .containsPattern("MariaDB [\\d.]+ \\| 2 \\|.* \\| 4 \\| 5 \\|\n");
  }

  @Test
  void publishingReplacesOnlyTheResultsOfTheManualsPage(@TempDir Path directory) throws Exception {
    Path page = Files.copy(Path.of("../../docs/benchmarks.md"), directory.resolve("page.md"));
    String before = Files.readString(page);
    Report report = new Report();
    report.linear("locks", "heap", 10, 1_000);

    report.publish(page);

    assertThat(page)
        .content()
        .startsWith(before.substring(0, before.indexOf(Report.START)))
        .contains("| 100 × | **missed** |")
        .doesNotContain("| met |")
        .endsWith(before.substring(before.indexOf(Report.END)));
  }

  @Test
  void aGroupsNameChoosesItsRows() {
    assertThat(options("Cluster solo").rows())
        .containsExactly("solo", "cluster-solo", "cluster-spread", "cluster-hot");
  }

  @ParameterizedTest
  @CsvSource({
    "warm, no row or option 'warm'",
    "--rounds 0, --rounds takes",
    "--rounds, --rounds takes",
    "--seconds 0.0, --seconds takes",
    "--contenders lettuce, no contender 'lettuce'",
    "solo --publish, needs every row"
  })
  void aBadArgumentIsNamed(String line, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> options(line))
        .withMessageContaining(message);
  }

  private static Options options(String line) {
    return Options.parse(List.of(line.split(" ", -1)), Bench.rowNames());
  }
}
