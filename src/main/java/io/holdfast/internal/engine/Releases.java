package io.holdfast.internal.engine;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.concurrent.Threads;
import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Sees each release through: it is retried until the store confirms it or the lease is over. */
final class Releases {
  /** The caller waits for this many attempts, in case only a connection was at fault. */
  private static final int AWAITED_ATTEMPTS = 3;

  private static final long LONGEST_BACK_OFF = 1_000 * Pace.MILLI;

  private final Store store;
  private final Supplier<Store> reopen;
  private final Timers timers;
  private final Outages outages;
  private final Pace pace;
  private final Executor lateSender;
  private final Queue<Job> late = new ConcurrentLinkedQueue<>();
  private final Map<String, Job> pending = new ConcurrentHashMap<>();
  private volatile boolean closed;
  private volatile long reopenFrom;

  Releases(Store store, Supplier<Store> reopen, Threads threads, Outages outages, Pace pace) {
    this.store = store;
    this.reopen = reopen;
    this.outages = outages;
    this.pace = pace;
    timers = threads.timers();
    lateSender = threads.newSerial(Integer.MAX_VALUE);
    reopenFrom = timers.now();
  }

  /**
   * Counts a release as pending, and returns what sends it.
   *
   * @param gone is called once, within the timeout: with true if the id surely had no hold left
   */
  Runnable prepare(Release release, Term term, Io io, Consumer<Boolean> gone) {
    Job job = new Job(release, term, gone);
    pending.put(release.id(), job);
    return () -> job.start(io);
  }

  boolean isPending(String id) {
    return pending.containsKey(id);
  }

  boolean isIdle() {
    return pending.isEmpty();
  }

  /** Gives up on what is pending. */
  void close() {
    closed = true;
    pending.values().forEach(job -> job.finish(false));
  }

  /** Owners let go late. That takes a store of its own, so that nothing is left running. */
  private void releaseAfterClose() {
    List<Job> jobs = Stream.generate(late::poll).takeWhile(Objects::nonNull).toList();
    try {
      if (!jobs.isEmpty() && timers.now() - reopenFrom >= 0) {
        try (Store once = reopen.get()) {
          Futures.await(
              CompletableFuture.allOf(
                  jobs.stream()
                      .map(job -> once.release(job.release, Io.BACKGROUND))
                      .toArray(CompletableFuture<?>[]::new)));
        }
      }
    } catch (CompletionException outage) {
      // The other members of a multi-lock must not each wait out the same outage.
      reopenFrom = timers.now() + pace.timeout;
    } finally {
      jobs.forEach(job -> job.finish(false));
    }
  }

  /** Only one attempt is under way at a time, and each happens after the one before. */
  private final class Job {
    private final Release release;
    private final Consumer<Boolean> gone;
    private final long start = timers.now();
    private final long lasts;
    private final AtomicBoolean answered = new AtomicBoolean();
    private int failures;
    private boolean mayHaveRun;

    Job(Release release, Term term, Consumer<Boolean> gone) {
      this.release = release;
      this.gone = gone;
      long held = Math.max(term.leaseMillis(), release.unused() ? term.atLeastMillis() : 0);
      lasts = Math.max(held, Store.SESSION_MILLIS) * Pace.MILLI;
    }

    void start(Io io) {
      if (!closed) {
        attempt(io);
      } else if (release.unused()) {
        finish(false);
      } else {
        late.add(this);
        Executor sender = io == Io.CALLER ? Runnable::run : lateSender;
        sender.execute(Releases.this::releaseAfterClose);
      }
    }

    private void attempt(Io io) {
      long sent = timers.now();
      store
          .release(release, io)
          .whenComplete(
              (held, thrown) -> {
                outages.replied(release.name(), sent, thrown);
                if (thrown == null) {
                  finish(!held && !mayHaveRun);
                } else {
                  failed(StoreException.of(thrown));
                }
              });
    }

    private void failed(StoreException failure) {
      mayHaveRun |= failure.mayHaveRun();
      long spent = timers.now() - start;
      if (closed || spent >= lasts) {
        finish(false);
        return;
      }
      long awaited = pace.timeout * 9 / 10 - spent;
      if (++failures >= AWAITED_ATTEMPTS || awaited <= 0) {
        answer(false);
      } else if (failures == 1) {
        timers.after(awaited, () -> answer(false));
      }
      long longest = Math.min(LONGEST_BACK_OFF, pace.lease / 10);
      timers.after(Pace.backOff(failures, longest), () -> attempt(Io.BACKGROUND));
    }

    void finish(boolean wasGone) {
      pending.remove(release.id(), this);
      answer(wasGone);
    }

    private void answer(boolean wasGone) {
      if (answered.compareAndSet(false, true)) {
        gone.accept(wasGone);
      }
    }
  }
}
