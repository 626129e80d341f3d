package io.holdfast.internal.engine.runtime;

import static io.holdfast.internal.text.Text.printable;

import io.holdfast.LockBusyException;
import io.holdfast.LockDeadlockException;
import io.holdfast.LockLost;
import io.holdfast.LockLost.Reason;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.concurrent.Log;
import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.config.Durations;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.state.Refusal;
import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.engine.state.Waiter;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Snapshot.Holding;
import io.holdfast.internal.store.StoreException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the engine tells people: exceptions, log lines and events. */
public final class Reports {
  private static final String LOGGER = LockManager.class.getName();
  private static final long QUIET_AFTER_WARNING = 10_000 * Timing.MILLI;
  private static final int MOST_NAMED = 100;

  private record Lost(String lockName, long token, Reason reason, String manager)
      implements LockLost {}

  private final String address;
  private final Settings settings;
  private final Host host;
  private final Threads threads;
  private final Log log;
  private final Outages outages;
  private final RepeatedWarnings warnings;
  private final long timeout;
  private final AtomicLong nextRenewalWarning;

  Reports(
      String address,
      Settings settings,
      Host host,
      Threads threads,
      Outages outages,
      long timeout) {
    this.address = address;
    this.settings = settings;
    this.host = host;
    this.threads = threads;
    this.outages = outages;
    this.timeout = timeout;
    log = threads.log(LOGGER);
    warnings = new RepeatedWarnings(log, threads.timers());
    nextRenewalWarning = new AtomicLong(threads.timers().now());
  }

  public static String lock(String name) {
    return "Lock '" + printable(name) + "'";
  }

  /** Decides now what the caller will be told, and returns what makes the exception. */
  Supplier<RuntimeException> refusal(String name, Waiter waiter, Refusal refusal) {
    long now = threads.timers().now();
    long waited = now - waiter.callWait().start();
    if (refusal instanceof Refusal.Busy busy) {
      return () -> busy(name, waited, describe(busy.holder()), busy.waiting());
    } else if (refusal instanceof Refusal.HeldHere here) {
      Instant since = Instant.now().minusNanos(now - here.since());
      return () ->
          busy(name, waited, heldBy(settings.node(), here.thread(), since), here.waiting());
    } else if (refusal instanceof Refusal.Deadlock deadlock) {
      return deadlock.exception();
    } else if (refusal instanceof Refusal.Conflict conflict) {
      return () -> conflict(name, waiter.options().limit(), conflict.permits());
    } else if (refusal instanceof Refusal.Failed failed) {
      return () -> unavailable(name, failed.cause());
    } else if (refusal instanceof Refusal.ShuttingDown shutdown) {
      return () -> unavailable(name, shutdown.why());
    } else if (refusal instanceof Refusal.Backlog backlog && outages.isAnswering(name)) {
      return backlog.taken()
          ? () -> busy(name, waited, "others had it when Redis was last asked", 0)
          : () ->
              unavailable(
                  name,
                  "Redis is answering, but this JVM is overloaded and could not ask it in time");
    }
    outages.callFailed(name);
    // The call has timed out before its connection did, so no failure carries this advice yet.
    String advice = outages.setUpAdvice(name);
    return () -> unavailable(name, "no answer in time" + (advice.isEmpty() ? "" : ". " + advice));
  }

  /** {@code circle} is printable, and says who waits for whom. */
  public LockDeadlockException deadlocked(Acquisition call, List<String> locks, String circle) {
    String after = format(threads.timers().now() - call.callWait().start());
    return new LockDeadlockException(
        call.name(), lock(call.name()) + " is in a deadlock after " + after + ": " + circle, locks);
  }

  /** {@code circle} is printable, and starts with the wait that is refused, if one is. */
  public void deadlock(String circle, boolean refused) {
    String outcome =
        refused
            ? "The first of these waits is ended with LockDeadlockException"
            : "The waits go on until one of them ends";
    log.log(Level.WARNING, "Deadlock: " + circle + ". " + outcome);
  }

  public void deadlockSearchIncomplete() {
    log.log(
        Level.WARNING,
        "So many threads wait for locks while holding others that not all can be checked for"
            + " deadlocks. Locks are not affected, and this is logged only once");
  }

  /** The waits' own requests fail too if Redis is away, and they report that. */
  public void deadlockSearchFailed(Throwable cause) {
    log.log(Level.DEBUG, "Could not look for deadlocks", cause);
  }

  private static String format(long nanos) {
    return Durations.format(Duration.ofMillis(nanos / Timing.MILLI));
  }

  private static LockBusyException busy(String name, long waited, String why, int waiting) {
    String behind = waiting > 0 ? ", " + waiting + " waiting" : "";
    return new LockBusyException(
        name, lock(name) + " is busy after " + format(waited) + ": " + why + behind);
  }

  private static String describe(@Nullable Holding holder) {
    if (holder == null) {
      return "others are taking it";
    }
    return holder.id().isEmpty()
        ? "held by a key that Holdfast did not write"
        : heldBy(holder.node(), holder.thread(), holder.since());
  }

  private static String heldBy(String node, String thread, Instant since) {
    return printable(
        "held by "
            + node
            + " (thread "
            + thread
            + ") since "
            + since.truncatedTo(ChronoUnit.MILLIS));
  }

  /** Is called once for each call that fails this way. */
  public LockUnavailableException unavailable(String name, StoreException cause) {
    return failed(name, unavailable(name), cause);
  }

  public LockUnavailableException unavailable(String name, String why) {
    return failed(name, unavailable(name), why);
  }

  private static String unavailable(String name) {
    return lock(name) + " is unavailable";
  }

  /** As {@code unavailable}, with a message that starts with {@code what} went wrong. */
  LockUnavailableException failed(String name, String what, StoreException cause) {
    if (cause.mayBeOutage()) {
      outages.callFailed(name);
    }
    String why = explain(cause);
    return new LockUnavailableException(name, what + " at " + address + ": " + why, cause);
  }

  LockUnavailableException failed(String name, String what, String why) {
    return new LockUnavailableException(
        name, what + " at " + address + ": " + settings.withOwnKeys(why));
  }

  private String explain(StoreException cause) {
    return printable(settings.withOwnKeys(String.valueOf(cause.getMessage())));
  }

  public IllegalStateException conflict(String name, int asked, int permitsInUse) {
    String toChangeCount =
        Math.min(asked, permitsInUse) > Request.EXCLUSIVE
            ? ". To change a count in a rolling deployment, first set "
                + settings.key("semaphore.mixed-counts")
                + "=true on every node"
            : "";
    return new IllegalStateException(
        "%s is in use as %s, so it cannot be taken as %s. Use one kind and count for each name"
                .formatted(lock(name), kind(permitsInUse), kind(asked))
            + toChangeCount);
  }

  private static String kind(int limit) {
    return limit > Request.EXCLUSIVE ? "a semaphore of " + limit + " permits" : "a lock";
  }

  public void lost(String name, long token, LockLost.Reason reason, boolean fixed) {
    threads.callBack(() -> host.onLost().accept(new Lost(name, token, reason, settings.name())));
    logLoss(name, token, reason, fixed);
  }

  /** Letting a fixed lease run out is a way of using one, so that is no cause for a warning. */
  public void logLoss(String name, long token, LockLost.Reason reason, boolean fixed) {
    String summary = "was lost: " + reason;
    Supplier<String> line = () -> lock(name) + " with token " + token + " " + summary;
    if (fixed && reason == LockLost.Reason.EXPIRED) {
      log.log(Level.DEBUG, line.get());
    } else {
      warnings.warn(summary, line);
    }
  }

  void renewalStopped(String name, String thread, boolean threadEnded) {
    String summary = "is no longer renewed and will expire";
    String why =
        threadEnded
            ? "ended without unlocking it"
            : "has held it for longer than " + settings.key("max-hold");
    warnings.warn(
        summary,
        () -> "%s %s: thread '%s' %s".formatted(lock(name), summary, printable(thread), why));
  }

  public void cannotStand(String name, Throwable cause) {
    log.log(
        Level.WARNING,
        "Cannot stand for leader of '" + printable(name) + "'; trying again every second",
        cause);
  }

  /** The pause is null if the node does not stand again. */
  public void leaderFailed(String name, @Nullable Duration pause, Throwable cause) {
    String next = pause == null ? "" : "; this node stands again in " + Durations.format(pause);
    log.log(Level.WARNING, "The task of leader '" + printable(name) + "' failed" + next, cause);
  }

  public void leaderOverdue(String name) {
    log.log(
        Level.WARNING,
        "The task of leader '%s' is still running after %s, so its lock is left to expire"
            .formatted(printable(name), settings.key("shutdown.grace")));
  }

  /** Logs the counts of warnings that have not had a line yet. */
  public void flush() {
    warnings.flush();
  }

  /**
   * Renewals fail again and again, so only one now and then is logged. None is for an outage, which
   * has its own warning, and is known after one more timeout.
   */
  void renewalFailed(String name, long sent, StoreException cause) {
    long now = threads.timers().now();
    long next = nextRenewalWarning.get();
    if (now - next >= 0 && nextRenewalWarning.compareAndSet(next, now + QUIET_AFTER_WARNING)) {
      String why = explain(cause);
      Runnable report =
          () -> {
            if (!outages.hadOneSince(name, sent)) {
              log.log(
                  Level.WARNING,
                  lock(name) + " could not be renewed at " + address + "; retrying: " + why);
            }
          };
      threads.timers().after(cause.mayBeOutage() ? timeout + timeout / 2 : 0, report);
    }
  }

  public static void leftToExpire(List<String> names) {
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
}
