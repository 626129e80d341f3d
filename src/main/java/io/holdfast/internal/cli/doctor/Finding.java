package io.holdfast.internal.cli.doctor;

import java.util.List;

/**
 * What one check has found on one server. No text here has been made safe to print yet.
 *
 * @param message the fact, and what can go wrong because of it
 * @param remedy what to do, or empty if there is nothing to mend
 * @param commands the remedy's Redis commands, as they are typed into {@code redis-cli}
 */
public record Finding(
    Check check, Level level, String message, String remedy, List<String> commands) {

  /** In the order of the report. */
  public enum Check {
    CONNECTION,
    LOCK,
    TOPOLOGY,
    VERSION,
    COMMANDS,
    WRITES,
    WAKEUPS,
    EVICTION,
    MEMORY,
    PERSISTENCE,
    REPLICAS,
    ROUND_TRIP;

    Finding ok(String message) {
      return new Finding(this, Level.OK, message, "", List.of());
    }

    Finding unknown(String message, String remedy, String... commands) {
      return new Finding(this, Level.UNKNOWN, message, remedy, List.of(commands));
    }

    Finding warning(String message, String remedy, String... commands) {
      return new Finding(this, Level.WARNING, message, remedy, List.of(commands));
    }

    Finding problem(String message, String remedy, String... commands) {
      return new Finding(this, Level.PROBLEM, message, remedy, List.of(commands));
    }
  }

  /** From best to worst. */
  public enum Level {
    OK,
    /** Redis would not tell. */
    UNKNOWN,
    WARNING,
    /** Redis can evict locks, or cannot grant them. */
    PROBLEM,
    UNREACHABLE
  }

  /** Whether taking a lock is sure to fail, or at least not worth a try. */
  boolean preventsLocking() {
    return level.compareTo(Level.PROBLEM) >= 0 && check != Check.EVICTION;
  }
}
