package io.holdfast.it.faults.history;

import java.util.List;

/**
 * One line of a history. Times are {@link System#nanoTime()}, which on Linux is one clock for all
 * processes of a machine.
 */
public sealed interface Event {
  /**
   * A hold, over a stretch in which it was certainly valid: {@code from} was read after the grant
   * returned, and {@code until} before a call of {@code isValid()} that answered true.
   *
   * @param way how it was taken, such as "fair" or "async"
   * @param limit {@link #EXCLUSIVE}, {@link #SHARED}, or a semaphore's count of permits
   */
  record Held(String worker, String lock, String way, int limit, long token, long from, long until)
      implements Event {
    public static final int EXCLUSIVE = 1;
    public static final int SHARED = 0;

    /** The same hold, seen valid at a later time too. */
    public Held validAt(long time) {
      return new Held(worker, lock, way, limit, token, from, time);
    }
  }

  /** A counter took a value. Only one of the two counters of each lock checks tokens. */
  record Wrote(String lock, boolean tokenChecked, long value, long at) implements Event {}

  /** The counter that checks tokens turned a read or a write away. */
  record Refused(String lock, long token, long at) implements Event {}

  /**
   * A fault. Whatever happens from its beginning to that of the next is put down to it.
   *
   * @param keepsWrites whether Redis keeps every grant and renewal that counted
   * @param ended when it stopped acting; for a crash, the instant of the crash
   * @param repaired when every process was back in its place
   * @param timed the locks whose next grant ends the time without service
   */
  record Injected(
      String name, boolean keepsWrites, long began, long ended, long repaired, List<String> timed)
      implements Event {
    /** The name of a stretch in which nothing was done to anyone. */
    public static final String NONE = "no fault";
  }

  /**
   * One of several faults that are injected together, as one {@link Injected}.
   *
   * @param repaired when it was no longer in force, with every process that it hit back in place
   */
  record Part(String name, boolean keepsWrites, long began, long repaired) implements Event {}

  /** What a worker's manager had open while it was idle between faults. */
  record Counted(String worker, int threads, int connections) implements Event {}

  /** A key, thread or connection that should have been gone. */
  record LeftOver(String what) implements Event {}

  /** A call that hung or threw what it must not, or anything else that spoils the run. */
  record Failed(String what) implements Event {}
}
