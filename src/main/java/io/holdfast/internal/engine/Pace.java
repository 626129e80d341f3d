package io.holdfast.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** The engine's times, in nanoseconds, as they follow from the settings. */
final class Pace {
  static final long MILLI = MILLISECONDS.toNanos(1);

  /** How long a manager may pass a lock among its own threads before others get their turn. */
  static final long STRETCH = 4 * MILLI;

  /** How soon a hold that came by a message or from another thread is first renewed. */
  static final long FIRST_RENEWAL = 25 * MILLI;

  /** How long a claim may hold a minority of servers before it starts over. */
  static final long SPLIT = 30 * MILLI;

  final long lease;
  final long timeout;
  final long maxHold;
  final long heartbeat;

  /** How long a grant that was handed to a waiter lasts, from the stamp that came with it. */
  final long handed;

  /** How long the store refuses an id whose acquire may still be on its way. */
  final long tombstoneMillis;

  final Term renewed;

  Pace(Settings settings) {
    lease = nanos(settings.lease());
    timeout = nanos(settings.timeout());
    maxHold = settings.maxHold() == null ? Timers.NEVER : nanos(settings.maxHold());
    handed = Math.min(lease, Store.SESSION_MILLIS * MILLI);
    heartbeat = handed / 4;
    tombstoneMillis = Math.max(lease, 2 * timeout) / MILLI;
    renewed = new Term(millis(settings.lease()), false, 0);
  }

  Term term(LockOptions options) {
    if (options.openEnded()) {
      return renewed;
    }
    Duration fixed = options.lease();
    long leaseMillis = fixed == null ? renewed.leaseMillis() : millis(fixed);
    return new Term(leaseMillis, fixed != null, millis(options.atLeast()));
  }

  /** When even a last attempt has taken too long: a little short of one timeout late. */
  long cutOff(Attempt attempt) {
    return attempt.deadline() + timeout - timeout / 50;
  }

  /** How long a call that has failed waits to see its undo through, which goes on either way. */
  long tidyUp(Attempt attempt, long now) {
    return Math.min(timeout / 4, cutOff(attempt) - now);
  }

  /** An untimed wait rides out an outage for one lease. */
  boolean hasRiddenOut(Attempt attempt, long failingSince, long now) {
    return attempt.untimed() && now - failingSince >= lease && now - attempt.start() >= lease;
  }

  /** A quick failure may be a connection that went stale while it was idle. */
  boolean deservesSecondTry(StoreException failure, long took) {
    return failure.worthRetrying() && took < timeout / 2;
  }

  /** Until when a holder may trust a lease, given when it sent the request that started it. */
  static long trustedUntil(long sent, long lease) {
    return sent + lease - margin(lease);
  }

  /** Allows for clocks that run at different rates, and for telling the holder in time. */
  static long margin(long lease) {
    return Math.min(lease / 100 + 10 * MILLI, lease / 4);
  }

  /** The pause after a number of failures in a row. The first may be a mere stale connection. */
  static long backOff(int failures, long longest) {
    return failures <= 1 ? 0 : jitter(Math.min(longest, MILLI << Math.min(failures + 2, 20)));
  }

  /** The pause between polls: a fraction of the time waited, which bounds the share it wastes. */
  static long poll(long waited) {
    return jitter(Math.max(2 * MILLI, Math.min(waited / 6, 120 * MILLI)));
  }

  /** The pause that a store suggests. */
  static long retry(long millis) {
    return MILLISECONDS.toNanos(Math.max(millis, 1));
  }

  /** Between half of the time and all of it. */
  static long jitter(long nanos) {
    return nanos / 2 + ThreadLocalRandom.current().nextLong(nanos / 2 + 1);
  }

  /** Saturates at zero and at {@link Timers#NEVER}. */
  static long nanos(Duration duration) {
    return Math.max(0, Math.min(NANOSECONDS.convert(duration), Timers.NEVER));
  }

  private static long millis(Duration duration) {
    return (nanos(duration) + MILLI - 1) / MILLI;
  }
}
