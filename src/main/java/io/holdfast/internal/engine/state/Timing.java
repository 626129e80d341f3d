package io.holdfast.internal.engine.state;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.holdfast.internal.config.Settings;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import java.time.Duration;

/**
 * The engine's times, in nanoseconds, as they follow from the settings.
 *
 * @param timeout the limit for one exchange with the store
 * @param maxHold how long a hold is renewed at most
 * @param defaultTerm the lease, renewed and with no minimum hold
 */
public record Timing(long lease, long timeout, long maxHold, Term defaultTerm) {
  public static final long MILLI = 1_000_000;

  /** About 70 years: long enough to mean never, short enough for sums not to overflow. */
  public static final long NEVER = Long.MAX_VALUE / 4;

  /** How long a manager may pass a lease among its own callers before other managers get a turn. */
  public static final long COHORT_WINDOW = 4 * MILLI;

  public static Timing of(Settings settings) {
    long maxHold = settings.maxHold() == null ? NEVER : nanos(settings.maxHold());
    long lease = nanos(settings.lease());
    return new Timing(lease, nanos(settings.timeout()), maxHold, new Term(millis(lease), false, 0));
  }

  /** When a call stops waiting for its final attempt: just short of one timeout after its wait. */
  public long cutOff(Wait wait) {
    return wait.deadline() + answerWait();
  }

  /**
   * Whether a caller has the time to do its own I/O, which can block for a whole timeout. The 3%
   * lets a call that does not wait qualify, although its cut-off comes 2% early.
   */
  public boolean fitsTimeout(Wait wait, long now) {
    return cutOff(wait) - now > timeout * 97 / 100;
  }

  /**
   * How long a caller waits for the store: a little under the timeout, so as to return within it.
   */
  long answerWait() {
    return timeout - timeout / 50;
  }

  /** How long a failed call waits for the store to confirm its undo, which goes on either way. */
  public long undoWait(Wait wait, long now) {
    return Math.min(timeout / 4, cutOff(wait) - now);
  }

  /** A quick failure may only mean that a connection went stale while it was idle. */
  public boolean deservesSecondTry(StoreException failure, long took) {
    return failure.worthRetrying() && took < timeout / 2;
  }

  /** Converts, and saturates at zero and at {@link #NEVER}. */
  public static long nanos(Duration duration) {
    return Math.max(0, Math.min(NANOSECONDS.convert(duration), NEVER));
  }

  Term term(LockOptions options) {
    if (options.hasDefaultTerm()) {
      return defaultTerm;
    }
    Duration own = options.lease();
    return new Term(
        millis(own == null ? lease : nanos(own)),
        options.fixed(),
        millis(nanos(options.atLeast())));
  }

  /** The term that a holder may trust for this long, once the {@link #margin} is taken off. */
  static Term extension(long nanos) {
    // The margin depends on the term that is being computed. Twice the time is an upper bound of
    // that term, and the inner margin gives a closer one.
    return new Term(millis(nanos + margin(nanos + margin(2 * nanos))), true, 0);
  }

  /** How long a lease from a hand-off lasts, counted from the stamp in the message. */
  static long handOffLease(Term term) {
    return MILLI
        * (term.fixed()
            ? Store.SESSION_MILLIS
            : Math.min(term.leaseMillis(), Store.SESSION_MILLIS));
  }

  long heartbeat() {
    return heartbeat(defaultTerm);
  }

  /** Often enough to find a hand-off of this term before it has run out. */
  long heartbeat(Term term) {
    return Math.min(lease, handOffLease(term)) / 4;
  }

  /** How long the store must refuse an id whose acquire may still be on its way. */
  public long tombstoneMillis() {
    return Math.max(lease, 2 * timeout) / MILLI;
  }

  /** An untimed wait gives up once the store has failed, and it has waited, for one lease. */
  boolean givesUp(Wait wait, long failingSince, long now) {
    return wait.isUntimed() && now - failingSince >= lease && now - wait.start() >= lease;
  }

  /** Until when a holder may trust a lease, given when it sent the request that started it. */
  public static long trustedUntil(long sent, long lease) {
    return sent + lease - margin(lease);
  }

  /** Allows for clocks that run at different rates, and for telling the holder in time. */
  static long margin(long lease) {
    return Math.min(lease / 100 + 10 * MILLI, lease / 4);
  }

  /** The pause that the store suggests, which for a foreign key can be thousands of years. */
  static long retry(long millis) {
    return Math.min(Math.max(millis, 1), NEVER / MILLI) * MILLI;
  }

  /** Rounds up. */
  public static long millis(long nanos) {
    return (nanos + MILLI - 1) / MILLI;
  }
}
