package io.holdfast.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedReadWriteLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.bench.Client.Mutex;
import io.holdfast.bench.Round.Sample;
import io.holdfast.bench.Schedule.Arrival;
import io.holdfast.bench.Schedule.Worker;
import io.holdfast.bench.Workload.Network;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Phaser;
import javax.xml.parsers.DocumentBuilderFactory;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The benchmark can tell good from bad. Nothing here asserts that anything is fast. */
class HarnessTest {
  private static final Mutex NO_LOCK = new Mutex(() -> {}, () -> {});

  @Test
  void aLockThatDoesNotExcludeFailsTheRound() {
    Workload hot = Workload.all().stream().filter(Workload::contended).findFirst().orElseThrow();
    List<Mutex> broken = Collections.nCopies(8, NO_LOCK);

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
        .containsPattern("\\| relay( \\| \\S+ / \\S+ / \\S+){3} \\|\n")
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
        .containsPattern("PostgreSQL [\\d.]+ \\| 2 \\|.* \\| 1 \\|\n")
        .containsPattern("PostgreSQL [\\d.]+ \\| 1 \\|.* \\| 2 \\| 3 \\|\n")
        .containsPattern("MariaDB [\\d.]+ \\| 2 \\|.* \\| 4 \\| 5 \\|\n");
  }

  @Test
  void publishingReplacesOnlyTheResultsOfTheManualsPage(@TempDir Path directory) throws Exception {
    Path page = Files.copy(Path.of("../../docs/benchmarks.md"), directory.resolve("page.md"));
    String before = Files.readString(page);
    Report report = new Report();
    new Growth<>(report, "held", List.of(10.0), List.of(1_000.0)).cost("Heap", heap -> heap);

    report.publish(page);

    assertThat(page)
        .content()
        .startsWith(before.substring(0, before.indexOf(Report.START)))
        .contains("| held | Heap | 10 | 1,000 | 100 |")
        .doesNotContain("Targets", "missed", "| solo |")
        .endsWith(before.substring(before.indexOf(Report.END)));
  }

  @ParameterizedTest
  @CsvSource({"150, | 15 × | met |", "151, | 15.1 × | **missed** |", "-5, | -0.5 × | **missed** |"})
  void aCostThatGrowsFasterThanTheLoadMissesItsTarget(double tenfold, String verdict) {
    Report report = new Report();

    new Growth<>(report, "idle", List.of(1.0, 10.0, 99.0), List.of(tenfold)).cost("Heap", n -> n);

    assertThat(report.markdown()).contains(verdict);
  }

  @Test
  void rowsShareATableAndItsEmptyColumnsAreLeftOut() {
    Report report = new Report();

    report.set(Report.Table.LIBRARIES, "Holdfast", "Trips a pair", 2);
    report.set(Report.Table.LIBRARIES, "Spring", "First lock, ms", 900);
    report.set(Report.Table.LIBRARIES, "Holdfast", "First lock, ms", 400);

    assertThat(report.markdown())
        .endsWith(
            """
            | Library | Trips a pair | First lock, ms |
            |---|--:|--:|
            | Holdfast | 2 | 400 |
            | Spring |  | 900 |
            """);
  }

  @Test
  void aSeedFixesTheScheduleAndTheRateItsLength() {
    Duration length = Duration.ofSeconds(100);
    Schedule schedule = Schedule.random(1, 250, length, 2, 3);

    assertThat(schedule)
        .isEqualTo(Schedule.random(1, 250, length, 2, 3))
        .isNotEqualTo(Schedule.random(2, 250, length, 2, 3));
    assertThat(schedule.arrivals()).hasSizeBetween(24_000, 26_000);
    assertThat(schedule.arrivals().stream().map(a -> a.manager() + ":" + a.name()).distinct())
        .containsExactlyInAnyOrder("0:0", "0:1", "0:2", "1:0", "1:1", "1:2");
  }

  @Test
  void aRequestThatFindsNoFreeThreadCountsTheTimeSinceItWasDue() throws Exception {
    long work = 10_000_000;
    Schedule schedule = new Schedule(Collections.nCopies(5, new Arrival(0, 0, 0)));
    Worker only = new Worker(0, List.of(NO_LOCK));

    Histogram waits =
        schedule.play(List.of(only), () -> Schedule.parkUntil(System.nanoTime() + work));

    assertThat(waits.getTotalCount()).isEqualTo(5);
    assertThat(waits.getMaxValue()).isGreaterThanOrEqualTo(4 * work);
  }

  @Test
  void twoHoldersFailTheScheduleOnlyIfTheyHaveOneName() throws Exception {
    List<Mutex> names = List.of(NO_LOCK, NO_LOCK);
    List<Worker> workers = List.of(new Worker(0, names), new Worker(1, names));
    Runnable meet = new Phaser(2)::arriveAndAwaitAdvance;
    Schedule twoNames = new Schedule(List.of(new Arrival(0, 0, 0), new Arrival(0, 1, 1)));
    Schedule oneName = new Schedule(List.of(new Arrival(0, 0, 1), new Arrival(0, 1, 1)));

    assertThat(twoNames.play(workers, meet).getTotalCount()).isEqualTo(2);
    assertThatThrownBy(() -> oneName.play(workers, meet))
        .hasMessageContaining("Two threads held the lock at once");
  }

  @Test
  void aLongerWaitThanThePeersIsMarked() {
    Histogram quick = Round.histogram();
    quick.recordValue(1_000_000);
    Histogram slow = Round.histogram();
    slow.recordValue(2_000_000);

    assertThat(SteadyRate.waitBeside(slow, quick, 99)).endsWith("**slower**");
    assertThat(SteadyRate.waitBeside(quick, slow, 99)).doesNotContain("slower");
    assertThat(SteadyRate.waitBeside(slow, slow, 99)).doesNotContain("slower");
  }

  @Test
  void aShortRunReportsTheSteadyRateAndTheMultiLocks() throws Exception {
    Report report =
        Bench.run(options("delay-multi steady members --rounds 1 --seconds 0.1 --warmup 0.05"));

    assertThat(report.markdown())
        .contains("| delay-multi: 5 × Redisson |", "| members | Time, ms |")
        .containsPattern("p99, ms .*\n.*\n\\| Holdfast \\| \\d.*\n\\| Redisson \\| \\d");
  }

  @Test
  void crashedReadersStayInRedisUntilTheWriterComes() throws Exception {
    try (Servers servers = new Servers()) {
      assertThat(new ExpiredReaders(servers).measure(150).millis()).isPositive();
      assertThat(servers.countKeys("holdfast:" + ExpiredReaders.NAME)).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({"0, 1 live", "20, 21 live"})
  void readersThatAreGoneOrStillAliveFailTheirRow(int others, String message) throws Exception {
    try (Servers servers = new Servers();
        LockManager manager = LockManager.create(servers.address(Network.DIRECT).url())) {
      DistributedReadWriteLock lock = manager.getReadWriteLock(ExpiredReaders.NAME);
      List<LockHandle> readers = Handles.take(1 + others, i -> lock.readLock());

      assertThatThrownBy(() -> new ExpiredReaders(servers).letWriterIn(lock, readers.get(0), 20))
          .hasMessageContaining("the lock has " + message);
      Handles.release(readers);
    }
  }

  @Test
  void idleWaitersAreAllServedInTheEnd() throws Exception {
    try (Servers servers = new Servers()) {
      assertThat(IdleWaiters.measure(servers, 20, Duration.ofMillis(10)).redisMillis())
          .isNotNegative();
      assertThat(servers.countKeys("holdfast:idle:*")).isZero();
    }
  }

  @Test
  void aNameThatNobodyWaitsForFailsTheIdleRow() {
    try (LockManager holder = LockManager.create("memory:")) {
      List<LockHandle> holds = Handles.take(2, i -> holder.getLock("idle:" + i));

      assertThatThrownBy(() -> IdleWaiters.awaitQueued(holder, 2, Duration.ZERO))
          .hasMessageContaining("Only 0 of 2 waiters");
      Handles.release(holds);
    }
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
