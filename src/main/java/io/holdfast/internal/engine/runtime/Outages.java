package io.holdfast.internal.engine.runtime;

import static io.holdfast.internal.concurrent.Futures.whenDone;
import static io.holdfast.internal.text.Text.printable;
import static java.util.Objects.requireNonNull;

import io.holdfast.LockManager;
import io.holdfast.internal.concurrent.Log;
import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.config.Durations;
import io.holdfast.internal.engine.state.Timing;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds out when a server stops answering and when it is back, and logs one line for each.
 *
 * <p>A request that fails may only have met a stale connection or an error reply, so it raises a
 * suspicion, which an answer ends. A timeout confirms it, and so does the failure of a read that is
 * sent for the purpose. That read is repeated until it is answered, so that an idle manager too
 * sees the end.
 */
final class Outages {
  private static final long FIRST_PROBE = 50 * Timing.MILLI;
  private static final long LATER_PROBES = 500 * Timing.MILLI;

  private final Store store;
  private final Timers timers;
  private final Log log;
  private final long timeout;
  private final long start;
  private final Consumer<Outage> onConfirmed;
  private final Map<String, Server> servers = new ConcurrentHashMap<>();

  /** A time without answers from one server. Written under that server's monitor. */
  static final class Outage {
    private volatile long since;
    private volatile boolean confirmed;
    private volatile boolean over;
    private volatile boolean shedsCalls;
    private volatile @Nullable StoreException cause;
    private int failedCalls;

    /** When the first request that failed was sent. */
    long since() {
      return since;
    }

    /** The latest failure. A confirmed outage has one. */
    StoreException cause() {
      return requireNonNull(cause);
    }

    boolean isOver() {
      return over;
    }

    boolean shedsCalls() {
      return shedsCalls;
    }

    void startShedding() {
      shedsCalls = true;
    }
  }

  Outages(Store store, Threads threads, long timeout, Consumer<Outage> onConfirmed) {
    this.store = store;
    this.timeout = timeout;
    this.onConfirmed = onConfirmed;
    timers = threads.timers();
    log = threads.log(LockManager.class.getName());
    start = timers.now();
  }

  /** The server at this address has answered a request about this lock. */
  void answered(String address, String name) {
    serverAt(address).replied(name, 0, null, false);
  }

  void failed(String name, long sent, StoreException failure) {
    serverOf(name).replied(name, sent, failure, timers.now() - sent > timeout / 2);
  }

  /** Whether this lock's server has answered lately, and nothing has failed since. */
  boolean isAnswering(String name) {
    return isAnsweringAt(store.addressOf(name));
  }

  boolean isAnsweringAt(String address) {
    Server server = serverAt(address);
    return server.outage == null && timers.now() - server.answeredAt < timeout;
  }

  /** A caller is being told that this lock is unavailable. */
  void callFailed(String name) {
    serverOf(name).callFailed(name);
  }

  /** The outage, suspected or confirmed, of the server that has this lock. */
  @Nullable Outage of(String name) {
    return serverOf(name).outage;
  }

  /** Whether the lock's server has been in a confirmed outage at any time since then. */
  boolean hadOneSince(String name, long time) {
    Server server = serverOf(name);
    Outage outage = server.outage;
    return (outage != null && outage.confirmed) || server.recoveredAt - time > 0;
  }

  /** What is probably wrong, if this lock's server has never answered. Otherwise empty. */
  String setUpAdvice(String name) {
    return store.setUpAdvice(name);
  }

  private Server serverOf(String name) {
    return serverAt(store.addressOf(name));
  }

  private Server serverAt(String address) {
    Server known = servers.get(address);
    return known != null ? known : servers.computeIfAbsent(address, Server::new);
  }

  private final class Server {
    private final String address;
    private volatile long answeredAt = start - timeout;
    private volatile long recoveredAt = start;
    private volatile @Nullable Outage outage;

    Server(String address) {
      this.address = address;
    }

    void replied(String name, long sent, @Nullable StoreException failure, boolean confirms) {
      if (failure != null && failure.mayBeOutage()) {
        failed(name, sent, failure, confirms);
        return;
      }
      answeredAt = timers.now();
      if (outage != null) {
        recover(name);
      }
    }

    synchronized void callFailed(String name) {
      suspect(name, timers.now()).failedCalls++;
    }

    private synchronized void failed(
        String name, long sent, StoreException failure, boolean confirms) {
      if (sent - answeredAt < 0) {
        return;
      }
      Outage present = suspect(name, sent);
      present.cause = failure;
      if (confirms && !present.confirmed) {
        present.confirmed = true;
        log.log(
            Level.WARNING,
            "Redis at %s has stopped answering, so locks could not be renewed or taken; retrying: %s"
                .formatted(address, printable(String.valueOf(failure.getMessage()))));
        timers.after(0, () -> onConfirmed.accept(present));
      }
    }

    private Outage suspect(String name, long since) {
      Outage present = outage;
      if (present == null) {
        present = new Outage();
        present.since = since;
        outage = present;
        probeAfter(FIRST_PROBE, present, name);
      } else if (since - present.since < 0) {
        present.since = since;
      }
      return present;
    }

    /** Reads by the lock's name, so that a failover to another server ends the outage too. */
    private void probeAfter(long nanos, Outage present, String name) {
      timers.after(
          nanos,
          () -> {
            if (!present.over) {
              long sent = timers.now();
              whenDone(
                  store.inspect(name),
                  (seen, thrown) -> {
                    replied(name, sent, thrown == null ? null : StoreException.of(thrown), true);
                    probeAfter(LATER_PROBES, present, name);
                  });
            }
          });
    }

    private synchronized void recover(String name) {
      Outage ended = outage;
      if (ended == null) {
        return;
      }
      ended.over = true;
      if (ended.confirmed) {
        recoveredAt = timers.now();
        log.log(
            Level.INFO,
            "Redis at %s %s after %s; %d %s failed"
                .formatted(
                    address,
                    address.equals(store.addressOf(name)) ? "answers again" : "has been replaced",
                    Durations.format(Duration.ofNanos(recoveredAt - ended.since)),
                    ended.failedCalls,
                    ended.failedCalls == 1 ? "call" : "calls"));
      }
      outage = null;
    }
  }
}
