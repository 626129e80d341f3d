package com.example.harness;

import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.probes.Ticker;
import io.holdfast.LockInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/**
 * What the servers' {@link Ticker} has recorded since one node was seen to lead and the other to
 * wait. Times are those of {@code System.nanoTime}, which all JVMs of one host read from one clock.
 */
public final class Ticks {
  /** One turn of a leader's loop. */
  public record Tick(String node, long token, long time, boolean valid) {
    public Duration since(long earlier) {
      return Duration.ofNanos(time - earlier);
    }
  }

  private final Fleet fleet;

  private Ticks(Fleet fleet) {
    this.fleet = fleet;
  }

  /** Makes this node the leader, and forgets earlier ticks: other tests flush Redis. */
  public static Ticks ledBy(String node, Fleet fleet) throws IOException {
    Ticks ticks = new Ticks(fleet);
    if (!ticks.awaitLeaderAndCandidate().node().equals(node)) {
      fleet.lock(Ticker.NAME).forceUnlock();
    }
    assertThat(ticks.awaitLeaderAndCandidate().node()).isEqualTo(node);
    fleet.forget(Ticker.NAME);
    ticks.awaitFirst(tick -> tick.node().equals(node));
    return ticks;
  }

  /** Waits until Redis shows one node leading and one waiting, and returns the leader. */
  public LockInfo.Holder awaitLeaderAndCandidate() {
    return Fleet.await("a leader and a candidate")
        .until(
            () -> fleet.lock(Ticker.NAME).info(),
            info -> info.holders().size() == 1 && info.waiters() == 1)
        .holders()
        .get(0);
  }

  /** Returns the ticks in order of time. */
  public List<Tick> all() throws IOException {
    return fleet.lines(Ticker.NAME).stream()
        .map(line -> line.split(" ", -1))
        .map(f -> new Tick(f[0], Long.parseLong(f[1]), Long.parseLong(f[2]), f[3].equals("true")))
        .sorted(comparingLong(Tick::time))
        .toList();
  }

  public List<Tick> valid() throws IOException {
    return all().stream().filter(Tick::valid).toList();
  }

  /** Waits for a tick under a valid hold. */
  public Tick awaitFirst(Predicate<Tick> wanted) {
    return Fleet.await("a tick")
        .until(() -> valid().stream().filter(wanted).findFirst(), found -> found.isPresent())
        .orElseThrow();
  }

  /** Returns how long nobody led before this tick, the first of its term. */
  public Duration gapBefore(Tick first) throws IOException {
    List<Tick> ticks = valid();
    return first.since(ticks.get(ticks.indexOf(first) - 1).time());
  }

  /** Whether terms follow one another: no tick comes after one with a greater token. */
  public static boolean takeTurns(List<Tick> ticks) {
    return ticks.equals(ticks.stream().sorted(comparingLong(Tick::token)).toList());
  }

  /** Fails if two leaders ever had valid holds at once, or if other nodes led than these. */
  public void assertLedInTurnBy(String... nodes) throws IOException {
    List<Tick> ticks = valid();
    assertThat(takeTurns(ticks)).as("terms follow one another in %s", ticks).isTrue();
    assertThat(ticks.stream().map(Tick::node).distinct()).containsExactly(nodes);
  }
}
