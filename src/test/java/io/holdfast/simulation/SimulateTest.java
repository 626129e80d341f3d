package io.holdfast.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Isolated, because a simulation takes over the library's logger. */
@Isolated
class SimulateTest {
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final PrintStream out = new PrintStream(printed, true, UTF_8);

  @Test
  void aShortRunPassesAndMeetsEveryKindOfLockFaultAndOutcome() {
    Batch batch = new Batch(out, false, world -> {});

    assertThat(batch.run(1, 500)).withFailMessage(() -> printed.toString(UTF_8)).isTrue();
    assertThat(batch.runNesting(501, 150)).withFailMessage(() -> printed.toString(UTF_8)).isTrue();
    assertThat(
            Stream.<Enum<?>[]>of(Kind.values(), Fault.values(), Seen.values()).flatMap(Stream::of))
        .allSatisfy(what -> assertThat(batch.totals().of(what)).as(what.name()).isPositive());
  }

  @Test
  void oneSeedGivesOneDigestWithOrWithoutATrace() {
    String digest = digest("--seed 7 --runs 30");

    assertThat(digest("--seed 7 --runs 30")).isEqualTo(digest);
    assertThat(digest("--seed 7 --runs 30 --trace")).isEqualTo(digest);
    assertThat(digest("--seed 8 --runs 30")).isNotEqualTo(digest);
  }

  @ParameterizedTest
  @CsvSource({"--seed 12, --seed 10", "--seed 20, --seed 6 --nesting"})
  void aRunIsTheSameAloneAsAfterOthers(String third, String first) {
    simulate(third + " --runs 1 --trace");
    List<String> alone = lines().stream().filter(line -> line.contains(" ms  ")).toList();

    simulate(first + " --runs 3 --trace");

    assertThat(alone).hasSizeGreaterThan(100);
    assertThat(lines()).containsSequence(alone);
  }

  @Test
  void aViolationIsReportedWithItsTraceAndACommandThatReplaysIt() {
    assertThat(new Batch(out, false, SimulateTest::loseLocksUnannounced).run(1, 20)).isFalse();
    List<String> report = lines();
    String verdict = report.get(report.size() - 3);
    String seed = verdict.split(" ", -1)[1];

    assertThat(verdict).contains("violates 'a hold never outlasts its record'");
    assertThat(report)
        .contains("Replay: it/run simulate --seed " + seed + " --runs 1 --trace")
        .anyMatch(line -> line.contains(" runs acquire "))
        .anyMatch(line -> line.contains("VIOLATED"));
    assertThat(report.get(report.size() - 1)).matches("FAILED .* digest \\p{XDigit}{16}");

    printed.reset();
    new Batch(out, true, SimulateTest::loseLocksUnannounced).run(Long.parseLong(seed), 1);
    assertThat(lines()).contains(verdict);
  }

  @Test
  void anErrorInTheLogIsAViolation() {
    Runnable error = () -> System.getLogger("io.holdfast.LockManager").log(Level.ERROR, "illegal");

    assertThat(reportOf(world -> world.events.after(0, null, error)))
        .contains("violates 'no error is logged' at 0 ms: illegal");
  }

  @Test
  void aWarningOfADeadlockThatNeverWasIsAViolation() {
    String circle =
        "Deadlock: simulated (thread B.t1) waits for lock 'a', held by simulated (thread B.t1)";
    Runnable warning = () -> System.getLogger("io.holdfast.LockManager").log(Level.WARNING, circle);
    Consumer<World> tamper =
        world ->
            world.events.after(
                Time.MILLI, null, () -> world.events.after(0, world.nodes.get(0), warning));

    assertThat(new Batch(out, false, tamper).runNesting(1, 1)).isFalse();
    assertThat(printed.toString(UTF_8)).contains("violates 'no false warning'");
  }

  @Test
  void anExceptionInATaskIsAViolation() {
    Runnable failing =
        () -> {
          throw new IllegalStateException("broken");
        };

    assertThat(reportOf(world -> world.events.after(0, null, failing)))
        .contains("violates 'no exception escapes'", "IllegalStateException: broken");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--seed | --seed needs a whole number",
        "--runs many | --runs needs a whole number, not 'many'",
        "--runs 0 | --runs must be at least 1, not 0",
        "--sead 1 | Unknown argument '--sead'"
      })
  void aBadArgumentIsNamed(String arguments, String message) {
    assertThat(simulate(arguments)).isEqualTo(Simulate.MISUSED);
    assertThat(lines().get(0)).isEqualTo(message);
  }

  @Test
  void helpRunsNothing() {
    assertThat(simulate("--help")).isEqualTo(Simulate.PASSED);
    assertThat(lines().get(0)).startsWith("Usage: it/run simulate");
    assertThat(lines()).noneMatch(line -> line.startsWith("Passed"));
  }

  /** Shows the checks servers that have dropped their holders, with no fault to excuse it. */
  private static void loseLocksUnannounced(World world) {
    world.events.after(
        10 * Time.MILLI,
        null,
        () -> {
          for (Redis server : world.servers) {
            Plan.NAMES.forEach(
                name -> world.ledger.setHolders(server.index, name, List.of(), world.now()));
          }
        });
  }

  private String reportOf(Consumer<World> tamper) {
    assertThat(new Batch(out, false, tamper).run(1, 1)).isFalse();
    return printed.toString(UTF_8);
  }

  private String digest(String arguments) {
    assertThat(simulate(arguments)).isEqualTo(Simulate.PASSED);
    List<String> lines = lines();
    String last = lines.get(lines.size() - 1);
    assertThat(last).matches(".* digest \\p{XDigit}{16}");
    return last.substring(last.indexOf("digest"));
  }

  private int simulate(String arguments) {
    printed.reset();
    return Simulate.run(List.of(arguments.split(" ", -1)), out, out, false);
  }

  private List<String> lines() {
    return printed.toString(UTF_8).lines().toList();
  }
}
