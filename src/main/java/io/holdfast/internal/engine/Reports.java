package io.holdfast.internal.engine;

import static io.holdfast.internal.text.Text.printable;

import io.holdfast.LockBusyException;
import io.holdfast.LockLost;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.concurrent.Log;
import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.config.Durations;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Snapshot.Holding;
import io.holdfast.internal.store.StoreException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What the engine tells people: exceptions, log lines and events. */
final class Reports {
  static final String LOGGER = "io.holdfast.LockManager";

  private static final long QUIET_AFTER_WARNING = 10_000 * Pace.MILLI;
  private static final int MOST_NAMED = 100;

  private record Lost(String lockName, long token, Reason reason) implements LockLost {}

  private final String address;
  private final Host host;
  private final Threads threads;
  private final Log log;
  private final Outages outages;
  private final long timeout;
  private final AtomicLong nextRenewalWarning;

  Reports(String address, Host host, Threads threads, Outages outages, long timeout) {
    this.address = address;
    this.host = host;
    this.threads = threads;
    this.outages = outages;
    this.timeout = timeout;
    log = threads.log(LOGGER);
    nextRenewalWarning = new AtomicLong(threads.timers().now());
  }

  static String lock(String name) {
    return "Lock '" + printable(name) + "'";
  }

  static LockBusyException busy(String name, long waited, @Nullable Holding holder, int waiting) {
    String by = holder == null ? "others are taking it" : "held by " + describe(holder);
    String after = Durations.format(Duration.ofMillis(waited / Pace.MILLI));
    String behind = waiting > 0 ? ", " + waiting + " waiting" : "";
    return new LockBusyException(name, lock(name) + " is busy after " + after + ": " + by + behind);
  }

  private static String describe(Holding holder) {
    if (holder.id().isEmpty()) {
      return "a key that Holdfast did not write";
    }
    Instant since = holder.since().truncatedTo(ChronoUnit.MILLIS);
    return printable(holder.node() + " (thread " + holder.thread() + ") since " + since);
  }

  /** Is called once for each call that fails this way. */
  LockUnavailableException unavailable(String name, @Nullable StoreException cause) {
    if (cause == null || cause.mayBeOutage()) {
      outages.callFailed(name);
    }
    String why = cause == null ? "no answer in time" : String.valueOf(cause.getMessage());
    return new LockUnavailableException(name, unavailable(name) + printable(why), cause);
  }

  LockUnavailableException closed(String name) {
    return new LockUnavailableException(name, unavailable(name) + "the lock manager is closed");
  }

  LockUnavailableException stopping(String name) {
    return new LockUnavailableException(name, unavailable(name) + "the application is stopping");
  }

  private String unavailable(String name) {
    return lock(name) + " is unavailable at " + address + ": ";
  }

  static IllegalStateException conflict(String name, int asked, int permitsInUse) {
    return new IllegalStateException(
        "%s is in use as %s, so it cannot be taken as %s. Use one kind and count for each name"
            .formatted(lock(name), kind(permitsInUse), kind(asked)));
  }

  private static String kind(int limit) {
    return limit > Request.EXCLUSIVE ? "a semaphore of " + limit + " permits" : "a lock";
  }

  static IllegalStateException upgrade(String name) {
    return new IllegalStateException(
        lock(name)
            + " cannot be upgraded from read to write, as two such threads would deadlock."
            + " Release the read lock first, or take the write lock from the start");
  }

  /** Letting a fixed lease run out is a way of using one, so that is no cause for a warning. */
  void lost(String name, long token, LockLost.Reason reason, boolean fixed) {
    Level level = fixed && reason == LockLost.Reason.EXPIRED ? Level.DEBUG : Level.WARNING;
    threads.callBack(() -> host.onLost().accept(new Lost(name, token, reason)));
    log.log(level, lock(name) + " with token " + token + " was lost: " + reason);
  }

  void renewalStopped(String name, String why) {
    warn(lock(name) + " is no longer renewed and will expire: " + printable(why));
  }

  /**
   * Renewals fail again and again, so only one now and then is logged. None is for an outage, which
   * has its own warning, and is known after one more timeout.
   */
  void renewalFailed(String name, long sent, StoreException cause) {
    long now = threads.timers().now();
    long next = nextRenewalWarning.get();
    if (now - next >= 0 && nextRenewalWarning.compareAndSet(next, now + QUIET_AFTER_WARNING)) {
      String why = printable(String.valueOf(cause.getMessage()));
      Runnable report =
          () -> {
            if (!outages.hadOneSince(name, sent)) {
              warn(lock(name) + " could not be renewed at " + address + "; retrying: " + why);
            }
          };
      threads.timers().after(cause.mayBeOutage() ? timeout + timeout / 2 : 0, report);
    }
  }

  static void leftToExpire(List<String> names) {
    List<String> named = names.stream().limit(MOST_NAMED).map(n -> "'" + n + "'").toList();
    String more =
        names.size() > named.size() ? " and " + (names.size() - named.size()) + " more" : "";
    System.getLogger(LOGGER)
        .log(
            Level.WARNING,
            "Still held after holdfast.shutdown.grace, and left to expire: "
                + printable(String.join(", ", named))
                + more);
  }

  private void warn(String message) {
    log.log(Level.WARNING, message);
  }
}
