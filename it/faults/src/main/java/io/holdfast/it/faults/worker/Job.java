package io.holdfast.it.faults.worker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.holdfast.Hold;
import io.holdfast.it.faults.history.Event.Held;
import io.holdfast.it.faults.history.History;
import java.util.ArrayList;
import java.util.List;

/**
 * What a worker does under a lock: read, work, check that the hold is valid, write. The write takes
 * a while to set out, and that gap after the check is what only a token can guard.
 *
 * @param millis the time from read to write, of which the last quarter, up to {@link
 *     #LONGEST_GAP_MILLIS}, comes after the check
 */
record Job(Coordinator coordinator, String worker, String way, int limit, long millis) {
  private static final long LONGEST_GAP_MILLIS = 20;
  private static final long LOOK_EVERY = MILLISECONDS.toNanos(50);
  private static final long MARGIN = MILLISECONDS.toNanos(1);

  private record Reading(String lock, long token, long unchecked, long checked) {}

  void run(Hold hold) throws InterruptedException {
    Watch watch = new Watch(hold);
    if (!watch.valid()) {
      return;
    }
    List<Reading> readings = new ArrayList<>();
    for (String lock : hold.names()) {
      long token = hold.token(lock);
      Held held = new Held(worker, lock, way, limit, token, watch.from, watch.until);
      coordinator.tell(Protocol.HOLDING, History.format(held));
      if (limit == Held.EXCLUSIVE) {
        String[] values = coordinator.ask(Protocol.READ, lock, token);
        readings.add(
            new Reading(lock, token, Long.parseLong(values[0]), Long.parseLong(values[1])));
      }
    }
    long gap = Math.min(millis / 4, LONGEST_GAP_MILLIS);
    if (watch.staysValidFor(millis - gap)) {
      if (hold.names().contains(Names.MIXED)) {
        coordinator.ask(Protocol.CHECKED);
      }
      MILLISECONDS.sleep(gap);
      for (Reading read : readings) {
        long checked = read.checked() == Protocol.REFUSED ? Protocol.REFUSED : read.checked() + 1;
        coordinator.ask(Protocol.WRITE, read.lock(), read.token(), read.unchecked() + 1, checked);
      }
      watch.valid();
    }
    coordinator.tell(Protocol.VALID_UNTIL, Long.toString(watch.until));
  }

  /**
   * Brackets the time in which a hold was valid. A lost hold never comes back, so it has no gaps.
   */
  private static final class Watch {
    private final Hold hold;
    private final long from = System.nanoTime();
    private long until;

    Watch(Hold hold) {
      this.hold = hold;
    }

    boolean valid() {
      // The clock is read first: a pause after isValid() must not lengthen the record.
      long now = System.nanoTime();
      boolean valid = hold.isValid();
      if (valid) {
        until = now;
      }
      return valid;
    }

    /** Also looks just before the hold says it will end, where an overlap would show. */
    boolean staysValidFor(long millis) throws InterruptedException {
      long end = System.nanoTime() + MILLISECONDS.toNanos(millis);
      for (long left = end - System.nanoTime(); left > 0; left = end - System.nanoTime()) {
        long almostOver = Math.max(MARGIN, hold.remaining().toNanos() - MARGIN);
        NANOSECONDS.sleep(Math.min(left, Math.min(LOOK_EVERY, almostOver)));
        if (!valid()) {
          return false;
        }
      }
      return valid();
    }
  }
}
