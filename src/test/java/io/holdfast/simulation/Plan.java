package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MICRO;
import static io.holdfast.simulation.Time.MILLI;
import static io.holdfast.simulation.Time.SECOND;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What one run is made of. Each run leaves out many faults and kinds, since a run with all of them
 * seldom stays on one path for long enough to reach its end.
 *
 * @param servers more than one makes a Redlock
 * @param callers how many callers each node has
 * @param calls how many acquisitions they start in all
 * @param lockNames the names of all locks but the semaphore
 * @param mixedCounts whether the semaphore's callers ask for different counts
 * @param ownLeases whether some holds are renewed with another lease than {@code holdfast.lease}
 * @param leaders whether nodes stand for leader, on the first of the lock names
 * @param hurried whether nearly all holds and rests are shorter than a millisecond
 * @param largeMultiLocks whether multi-locks have enough members to try some of them at once
 * @param lease {@code holdfast.lease} on most nodes
 * @param latency the longest way to or from a server; zero answers on the caller's thread
 * @param rarity a fault of the network strikes one request in so many
 * @param deadlocks what the nodes choose {@code holdfast.deadlocks} from; empty if nobody nests
 *     locks
 */
record Plan(
    Set<Fault> faults,
    List<Kind> kinds,
    int servers,
    int nodes,
    int callers,
    int calls,
    List<String> lockNames,
    int permits,
    boolean mixedCounts,
    boolean fixedLeases,
    boolean extensions,
    boolean ownLeases,
    boolean holdsAtLeast,
    boolean reservations,
    boolean leaders,
    boolean hurried,
    boolean largeMultiLocks,
    long lease,
    long timeout,
    long latency,
    int rarity,
    List<String> deadlocks) {
  /** The runs whose seed is a multiple of this have {@link Nester}s. */
  static final int NESTING_EVERY = 5;

  /**
   * Kinds that make circles together, some twice as often as others. The first three suit Redlock.
   */
  private static final List<List<Kind>> MIXES =
      List.of(
          List.of(Kind.PLAIN),
          List.of(Kind.PLAIN, Kind.PLAIN, Kind.MULTI),
          List.of(Kind.PLAIN, Kind.READ, Kind.READ),
          List.of(Kind.PLAIN, Kind.FAIR, Kind.READ, Kind.READ),
          List.of(Kind.PLAIN, Kind.FAIR, Kind.SEMAPHORE, Kind.SEMAPHORE),
          List.of(Kind.PLAIN, Kind.SEMAPHORE),
          List.of(Kind.values()));

  static final String SEMAPHORE = "s";

  /** These sort first, so a multi-lock has had a run of free members when it gets to the others. */
  static final List<String> FILLERS = IntStream.range(10, 26).mapToObj(n -> "A" + n).toList();

  static final List<String> NAMES =
      Stream.concat(Stream.of("a", "b", "c", SEMAPHORE), FILLERS.stream()).toList();

  static Plan random(long seed, Dice dice) {
    if (seed % NESTING_EVERY == 0) {
      return nesting(dice);
    }
    int servers = dice.oneIn(5) ? (int) dice.oneOf(3, 3, 3, 5) : 1;
    boolean large = servers == 1 && dice.oneIn(20);
    boolean fixed = dice.oneIn(2);
    return new Plan(
        dice.oneIn(6) ? EnumSet.noneOf(Fault.class) : someFaults(dice),
        someKinds(dice, servers > 1),
        servers,
        (int) dice.between(2, 3),
        (int) dice.between(1, 4),
        (int) (servers > 1 || large ? dice.between(10, 30) : dice.between(30, 100)),
        NAMES.subList(0, large ? 3 : (int) dice.oneOf(1, 2, 2, 3)),
        (int) dice.between(2, 3),
        dice.oneIn(3),
        fixed,
        fixed && dice.oneIn(2),
        dice.oneIn(3),
        dice.oneIn(3),
        servers == 1 && dice.oneIn(4),
        dice.oneIn(4),
        dice.oneIn(3),
        large,
        anyLease(dice),
        dice.oneOf(100 * MILLI, 400 * MILLI, 2 * SECOND),
        dice.oneOf(0, 100 * MICRO, 100 * MICRO, 300 * MICRO, 300 * MICRO, MILLI),
        (int) dice.oneOf(10, 30, 30, 100, 300),
        List.of());
  }

  /** A run with {@link Nester}s. Its waits take seconds, so it has fewer calls and rarer faults. */
  private static Plan nesting(Dice dice) {
    int servers = dice.oneIn(8) ? 3 : 1;
    return new Plan(
        dice.oneIn(4) ? EnumSet.noneOf(Fault.class) : someFaults(dice),
        dice.oneOf(servers > 1 ? MIXES.subList(0, 3) : MIXES),
        servers,
        (int) dice.between(2, 3),
        (int) dice.oneOf(1, 2, 2),
        (int) dice.between(8, 16),
        NAMES.subList(0, (int) dice.oneOf(2, 3, 3, 3)),
        (int) dice.oneOf(2, 2, 2, 3),
        /* mixedCounts= */ dice.oneIn(5),
        /* fixedLeases= */ dice.oneIn(3),
        /* extensions= */ false,
        /* ownLeases= */ dice.oneIn(8),
        /* holdsAtLeast= */ dice.oneIn(5),
        /* reservations= */ servers == 1 && dice.oneIn(6),
        /* leaders= */ servers == 1 && dice.oneIn(10),
        /* hurried= */ false,
        /* largeMultiLocks= */ false,
        dice.oneOf(SECOND, 3 * SECOND, 6 * SECOND, 6 * SECOND, 30 * SECOND),
        dice.oneOf(100 * MILLI, 400 * MILLI, 2 * SECOND),
        dice.oneOf(0, 100 * MICRO, 300 * MICRO, MILLI),
        (int) dice.oneOf(10, 30, 100, 300, 300),
        dice.oneOf(
            List.of(
                List.of("log"),
                List.of("refuse"),
                List.of("log", "refuse"),
                List.of("log", "refuse", "off"))));
  }

  /** Some are shorter than a waiter's session, and some longer. */
  static long anyLease(Dice dice) {
    return dice.oneIn(20)
        ? 30 * SECOND
        : dice.oneOf(300 * MILLI, SECOND, 3 * SECOND, 3 * SECOND, 6 * SECOND);
  }

  private static Set<Fault> someFaults(Dice dice) {
    Set<Fault> faults = EnumSet.noneOf(Fault.class);
    int sparseness = (int) dice.oneOf(2, 4, 8);
    for (Fault fault : Fault.values()) {
      if (dice.oneIn(sparseness)) {
        faults.add(fault);
      }
    }
    return faults;
  }

  private static List<Kind> someKinds(Dice dice, boolean redlock) {
    List<Kind> kinds = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      boolean refused = redlock && (kind == Kind.FAIR || kind == Kind.SEMAPHORE);
      if (dice.oneIn(2) && !refused) {
        kinds.add(kind);
      }
    }
    if (kinds.isEmpty() || dice.oneIn(2)) {
      kinds.add(Kind.PLAIN);
    }
    return kinds;
  }

  /** The names that this run uses. */
  List<String> names() {
    return largeMultiLocks ? NAMES : NAMES.subList(0, NAMES.size() - FILLERS.size());
  }

  boolean has(Fault fault) {
    return faults.contains(fault);
  }

  boolean nests() {
    return !deadlocks.isEmpty();
  }

  boolean isRedlock() {
    return servers > 1;
  }
}
