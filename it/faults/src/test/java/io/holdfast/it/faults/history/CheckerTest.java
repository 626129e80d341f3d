package io.holdfast.it.faults.history;

import static io.holdfast.it.faults.history.Event.Held.EXCLUSIVE;
import static io.holdfast.it.faults.history.Event.Held.SHARED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.holdfast.it.faults.history.Anomaly.Kind;
import io.holdfast.it.faults.history.Event.Counted;
import io.holdfast.it.faults.history.Event.Failed;
import io.holdfast.it.faults.history.Event.Held;
import io.holdfast.it.faults.history.Event.Injected;
import io.holdfast.it.faults.history.Event.LeftOver;
import io.holdfast.it.faults.history.Event.Part;
import io.holdfast.it.faults.history.Event.Refused;
import io.holdfast.it.faults.history.Event.Wrote;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckerTest {
  @Test
  void holdsInTurnPassInWhateverOrderTheyWereRecorded() {
    Report report =
        check(held(EXCLUSIVE, 3, 21, 30), held(EXCLUSIVE, 1, 0, 10), held(SHARED, 2, 11, 20));

    assertThat(report.violations()).isEmpty();
  }

  @Test
  void exclusiveHoldsMustNotOverlapEvenForAnInstant() {
    Report report =
        check(held(EXCLUSIVE, 1, 0, 100), held(EXCLUSIVE, 2, 10, 10), held(EXCLUSIVE, 3, 99, 110));

    assertThat(report.anomalies(Kind.OVERLAP)).isEqualTo(2);
    assertThat(report.passed()).isFalse();
  }

  @Test
  void holdsOfDifferentLocksAreIndependent() {
    Held other = new Held("w", "b", "plain", EXCLUSIVE, 1, 5, 15);

    assertThat(check(held(EXCLUSIVE, 2, 0, 10), other).violations()).isEmpty();
  }

  @Test
  void readersShareWithEachOtherButNotWithAWriter() {
    assertThat(overlaps(held(SHARED, 1, 0, 10), held(SHARED, 2, 5, 15))).isZero();
    assertThat(overlaps(held(SHARED, 1, 0, 10), held(EXCLUSIVE, 2, 5, 15))).isOne();
    assertThat(overlaps(held(EXCLUSIVE, 1, 0, 10), held(SHARED, 2, 5, 15))).isOne();
  }

  @Test
  void aSemaphoreAdmitsNoMoreThanItsPermitsAtOnce() {
    assertThat(overlaps(held(2, 1, 0, 30), held(2, 2, 5, 10), held(2, 3, 15, 20))).isZero();
    assertThat(overlaps(held(2, 1, 0, 30), held(2, 2, 5, 16), held(2, 3, 15, 20))).isOne();
  }

  @Test
  void anExclusiveTokenMustExceedEveryEarlierOne() {
    Report report =
        check(
            held(SHARED, 9, 0, 1),
            held(SHARED, 5, 2, 3),
            held(EXCLUSIVE, 7, 4, 5),
            held(EXCLUSIVE, 9, 6, 7),
            held(EXCLUSIVE, 10, 8, 9));

    assertThat(report.anomalies(Kind.TOKEN_ORDER)).isEqualTo(2);
    assertThat(report.passed()).isFalse();
  }

  @Test
  void anOverlapIsCountedButAllowedOnlyUnderAFaultThatLosesWrites() {
    Report report =
        check(
            fault("restart", false, 0),
            held(EXCLUSIVE, 2, 10, 20),
            held(EXCLUSIVE, 1, 15, 25),
            fault("pause", true, 100),
            held(EXCLUSIVE, 3, 110, 120),
            held(EXCLUSIVE, 4, 115, 125));

    assertThat(report.rows())
        .extracting(
            Row::fault, row -> row.anomalies(Kind.OVERLAP), row -> row.anomalies(Kind.TOKEN_ORDER))
        .contains(tuple("restart", 1L, 1L), tuple("pause", 1L, 0L));
    assertThat(report.violations()).singleElement().asString().startsWith("OVERLAP under 'pause'");
  }

  @Test
  void aCombinationAllowsAnOverlapOnlyOnceItsPartThatLosesWritesHasBegun() {
    Report report =
        check(
            fault("both", false, 0),
            new Part("pause", true, 0, 90),
            held(EXCLUSIVE, 1, 10, 20),
            held(EXCLUSIVE, 2, 15, 25),
            new Part("restart", false, 50, 55),
            held(EXCLUSIVE, 3, 40, 70),
            held(EXCLUSIVE, 4, 60, 80));

    assertThat(report.anomalies(Kind.OVERLAP)).isEqualTo(2);
    assertThat(report.violations())
        .singleElement()
        .asString()
        .startsWith("OVERLAP under 'both'")
        .contains("from=15", "[pause, restart]");
  }

  @Test
  void aCombinationThatKeepsWritesAllowsNoOverlapEvenAfterOneThatLostThem() {
    Report report =
        check(
            fault("losing", false, 0),
            new Part("restart", false, 0, 5),
            fault("keeping", true, 100),
            new Part("pause", true, 100, 150),
            new Part("cut", true, 105, 150),
            held(EXCLUSIVE, 1, 110, 120),
            held(EXCLUSIVE, 2, 115, 125));

    assertThat(report.violations())
        .singleElement()
        .asString()
        .startsWith("OVERLAP under 'keeping'");
  }

  @Test
  void faultsCountAsAtOnceOnlyIfTheyWereInForceAtOneInstant() {
    Report report =
        check(
            fault("in turn", true, 0),
            new Part("pause", true, 0, 10),
            new Part("cut", true, 10, 20),
            fault("in pairs", true, 100),
            new Part("pause", true, 100, 110),
            new Part("cut", true, 120, 130),
            new Part("failover", true, 105, 150),
            fault("all three", true, 200),
            new Part("pause", true, 200, 230),
            new Part("cut", true, 210, 230),
            new Part("failover", true, 220, 225));

    assertThat(report.combinations()).containsExactlyInAnyOrder(1, 2, 3);
    assertThat(report.markdown())
        .contains("Of 3 combinations, 1 had two faults in force at once and 1 had three.");
  }

  @Test
  void theReportsOfSeveralRunsAddUp() {
    Report sound = check(fault("pause", true, 0), held(EXCLUSIVE, 1, 0, 10));
    Report broken =
        check(
            fault("pause", true, 0),
            new Part("cut", true, 0, 9),
            held(EXCLUSIVE, 1, 0, 10),
            held(EXCLUSIVE, 2, 5, 15));

    Report sum = Report.sum(List.of(broken, sound, broken));

    assertThat(sum.markdown())
        .contains("| pause | yes | 3 | 5 | 2 |", "3 faults, 5 holds", "Of 2 combinations");
    assertThat(sum.violations()).hasSize(2);
  }

  @Test
  void aLostUpdateIsCountedButAllowedWithoutTheTokenCheck() {
    Report report = check(wrote(false, 1), wrote(false, 2), wrote(false, 1), wrote(false, 2));

    assertThat(report.anomalies(Kind.LOST_UNCHECKED)).isOne();
    assertThat(report.violations()).isEmpty();
  }

  @Test
  void aLostUpdateWithTheTokenCheckFailsUnderAnyFault() {
    Report report = check(fault("restart", false, 0), wrote(true, 1), wrote(true, 1));

    assertThat(report.violations()).singleElement().asString().startsWith("LOST_CHECKED");
  }

  @Test
  void recoveryLastsFromTheEndOfAFaultUntilTheLastLockIsGranted() {
    Report report =
        check(
            new Injected("cut", true, 0, 100, 100, List.of("a", "b")),
            held(EXCLUSIVE, 1, 90, 105),
            held(EXCLUSIVE, 2, 170, 180),
            held(EXCLUSIVE, 3, 190, 200),
            new Held("w", "b", "plain", EXCLUSIVE, 1, 120, 130));

    assertThat(report.rows()).flatMap(Row::recoveries).containsExactly(Duration.ofNanos(70));
    assertThat(report.violations()).isEmpty();
  }

  @Test
  void aLockThatIsNotGrantedBetweenRepairAndTheNextFaultIsStuck() {
    Report report =
        check(
            new Injected("failover", false, 0, 10, 50, List.of("a")),
            held(EXCLUSIVE, 1, 20, 30),
            fault("pause", true, 100),
            held(EXCLUSIVE, 2, 110, 120));

    assertThat(report.violations()).singleElement().asString().startsWith("STUCK under 'failover'");
  }

  @Test
  void leftoversAndFailuresFailTheRun() {
    assertThat(check(new LeftOver("key a"), new Failed("a call hung")).violations())
        .containsExactly("Left over: key a", "Failed: a call hung");
  }

  @Test
  void aRunInWhichNothingWasWrittenFails() {
    assertThat(Checker.check(List.of(held(EXCLUSIVE, 1, 0, 1))).passed()).isFalse();
  }

  @Test
  void aHistoryReadsBackUpToItsLastWholeLine(@TempDir Path directory) throws IOException {
    List<Event> events =
        List.of(
            held(2, 1L << 52, -5, 7),
            wrote(true, 3),
            new Refused("a", 1, 2),
            new Injected("cut, twice", false, 1, 2, 3, List.of("a", "b")),
            new Part("cut", true, 1, 2),
            new Counted("w", 4, 5),
            new LeftOver("key a"),
            new Failed("it hung"));
    Path file = directory.resolve("history");
    try (History history = new History(file)) {
      events.forEach(history::add);
    }
    Files.writeString(file, "held\tw\t", StandardOpenOption.APPEND);

    assertThat(History.read(file)).isEqualTo(events);
  }

  private static long overlaps(Event... events) {
    return check(events).anomalies(Kind.OVERLAP);
  }

  /** Adds one sound write, without which no run passes. */
  private static Report check(Event... events) {
    List<Event> all = new ArrayList<>(List.of(events));
    all.add(new Wrote("sound", true, 1, 0));
    return Checker.check(all);
  }

  private static Held held(int limit, long token, long from, long until) {
    return new Held("w", "a", "plain", limit, token, from, until);
  }

  private static Wrote wrote(boolean tokenChecked, long value) {
    return new Wrote("a", tokenChecked, value, 10);
  }

  private static Injected fault(String name, boolean keepsWrites, long began) {
    return new Injected(name, keepsWrites, began, began, began, List.of());
  }
}
