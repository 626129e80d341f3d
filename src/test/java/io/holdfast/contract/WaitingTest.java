package io.holdfast.contract;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Futures.failureOf;
import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.MULTI;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Stopwatch;
import io.holdfast.testing.Task;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.function.Executable;

/** How a blocked thread's wait ends. */
@LockTests
class WaitingTest {
  @Across
  void aWaiterGetsTheLockWhenItIsReleased(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    LockHandle first = rig.rival().acquire(LONG);
    Task<?> waiter =
        rig.start(
            () -> {
              lock.lock();
              assertThat(first.isValid()).isFalse();
              lock.unlock();
            });
    rig.awaitWaiters(1);

    first.close();

    waiter.get();
  }

  @Across
  void aWaitEndsAsBusyAndLeavesTheQueue(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    LockHandle holder = rig.rival().acquire(LONG);
    Stopwatch watch = Stopwatch.start();

    assertThat(lock.tryLock(100, MILLISECONDS)).isFalse();

    assertThat(watch.elapsed()).isBetween(ofMillis(100), ofMillis(5_100));
    rig.awaitWaiters(0);
    holder.close();
    rig.assertFree();
  }

  @Across(
      kinds = {PLAIN, FAIR, READ, MULTI},
      sample = true)
  void busyNamesTheLockTheWaitAndTheHolder(Rig rig) throws Exception {
    Thread.currentThread().setName("worker-7");
    for (LockManager manager : List.of(rig.there(), rig.here())) {
      LockHandle holder = rig.rival(manager).acquire(LONG);
      assertThatExceptionOfType(LockBusyException.class)
          .isThrownBy(() -> rig.lock().acquire(ofMillis(50)))
          .withMessageContainingAll(rig.name(), "worker-7")
          .withMessageMatching(
              ".*after [\\d.]+ m?s.*\\b"
                  + (manager.equals(rig.here()) ? "here" : "there")
                  + "\\b.*since.*")
          .satisfies(busy -> assertThat(busy.lockName()).isEqualTo(rig.name()));
      holder.close();
    }
  }

  @Across(sample = true)
  void zeroOrLessMeansOneAttempt(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    for (Duration wait : List.of(ZERO, ofMillis(-1), ofSeconds(Long.MIN_VALUE))) {
      LockHandle holder = rig.rival().acquire(LONG);
      assertThat(lock.tryAcquire(wait)).isEmpty();
      assertThat(lock.tryLock(NANOSECONDS.convert(wait), NANOSECONDS)).isFalse();
      assertThat(failureOf(lock.acquireAsync(wait))).isInstanceOf(LockBusyException.class);
      holder.close();
      lock.acquire(wait).close();
    }
  }

  @Across(sample = true)
  void aHugeWaitDoesNotOverflow(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    Duration forever = ChronoUnit.FOREVER.getDuration();
    List<Executable> calls =
        List.of(
            () -> lock.acquire(forever).close(),
            () -> resultOf(lock.acquireAsync(forever)).close(),
            () -> {
              assertThat(lock.tryLock(Long.MAX_VALUE, DAYS)).isTrue();
              lock.unlock();
            });
    for (Executable call : calls) {
      LockHandle holder = rig.rival().acquire(LONG);
      Task<?> waiter = rig.start(call);
      rig.awaitWaiters(1);
      holder.close();
      waiter.get();
    }
  }

  @Across
  void anInterruptEndsAWaitAndLeavesNothingQueued(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    LockHandle holder = rig.rival().acquire(LONG);
    Task<?> waiter =
        rig.start(
            () -> {
              assertThatThrownBy(lock::lockInterruptibly).isInstanceOf(InterruptedException.class);
              assertThat(Thread.interrupted()).isFalse();
              assertThat(lock.isHeldByCurrentThread()).isFalse();
            });
    rig.awaitWaiters(1);

    waiter.interrupt();

    waiter.get();
    assertThat(lock.info().waiters()).isZero();
    holder.close();
    rig.assertFree();
  }

  @Across(sample = true)
  void lockWaitsThroughAnInterruptAndKeepsTheFlag(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    LockHandle holder = rig.rival().acquire(LONG);
    Task<?> waiter =
        rig.start(
            () -> {
              lock.lock();
              assertThat(Thread.interrupted()).isTrue();
              lock.unlock();
            });
    rig.awaitWaiters(1);

    waiter.interrupt();

    throughout(ofMillis(100), () -> assertThat(waiter.isDone()).isFalse());
    holder.close();
    waiter.get();
  }

  @Across(sample = true)
  void anInterruptOnEntryStopsOnlyTheInterruptibleCalls(Rig rig) {
    DistributedLock lock = rig.lock();
    List<ThrowingCallable> interruptible =
        List.of(
            lock::lockInterruptibly,
            () -> lock.tryLock(1, SECONDS),
            () -> lock.tryLock(1, 60, SECONDS),
            () -> lock.acquire(LONG),
            () -> lock.tryAcquire(ZERO));
    for (ThrowingCallable call : interruptible) {
      Thread.currentThread().interrupt();
      assertThatThrownBy(call).isInstanceOf(InterruptedException.class);
      assertThat(Thread.interrupted()).isFalse();
    }

    Thread.currentThread().interrupt();
    assertThat(lock.tryLock()).isTrue();
    assertThat(lock.isLocked()).isTrue();
    lock.unlock();
    assertThat(Thread.interrupted()).isTrue();
  }

  /** On a pool, most of these queue, and each then has a thread that others have held locks on. */
  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void hundredsOfCallersEachGetTheirTurn(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    LockHandle holder = rig.rival().acquire(LONG);
    AtomicInteger inside = new AtomicInteger();
    Executable turn =
        () -> {
          resultOf(lock.acquireAsync(LONG)).close();
          assertThat(lock.tryLock(LONG.toSeconds(), SECONDS)).isTrue();
          assertThat(inside.incrementAndGet()).isOne();
          assertThat(lock.getHoldCount()).isOne();
          inside.decrementAndGet();
          lock.unlock();
        };
    List<Task<Void>> callers = Stream.generate(() -> rig.start(turn)).limit(300).toList();

    holder.close();

    for (Task<?> caller : callers) {
      caller.get();
    }
  }

  @Across(sample = true)
  void aNodeThatNeverPausesDoesNotStarveAnother(Rig rig) throws Exception {
    DistributedLock greedy = rig.rival();
    DistributedLock lock = rig.lock();
    AtomicBoolean done = new AtomicBoolean();
    CountDownLatch running = new CountDownLatch(10);

    rig.inParallel(
        4,
        worker -> {
          if (worker == 0) {
            try {
              running.await();
              lock.acquire(LONG).close();
            } finally {
              done.set(true);
            }
          }
          while (!done.get()) {
            greedy.lock();
            running.countDown();
            LockSupport.parkNanos(1_000_000);
            greedy.unlock();
          }
        });
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void aThreadThatLocksAgainAtOnceDoesNotStarveItsNeighbour(Rig rig) throws Exception {
    DistributedLock lock = rig.lock();
    lock.lock();
    Task<?> neighbour = rig.start(() -> lock.acquire(LONG).close()).parked();

    while (!neighbour.isDone()) {
      lock.unlock();
      lock.lock();
    }

    lock.unlock();
    neighbour.get();
  }
}
