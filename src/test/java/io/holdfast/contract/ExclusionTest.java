package io.holdfast.contract;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.REDLOCK_3;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.FENCED;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Kind.SEMAPHORE;
import static io.holdfast.testing.Kind.WRITE;
import static io.holdfast.testing.Timing.LONG;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Never two holders at once, and tokens that put the holds in order. */
@LockTests
class ExclusionTest {
  private static final long TWO_TO_THE_53 = 1L << 53;

  @Across
  void contendersNeverOverlapAndExclusiveTokensRise(Rig rig) throws Exception {
    List<DistributedLock> locks =
        List.of(rig.lock(), rig.rival(rig.here()), rig.rival(), rig.rival());
    AtomicInteger inside = new AtomicInteger();
    AtomicLong highest = new AtomicLong();

    rig.inParallel(
        locks.size(),
        worker -> {
          DistributedLock lock = locks.get(worker);
          boolean exclusive = (worker == 0 ? rig.kind() : rig.kind().rival()).isExclusive();
          for (int round = 0; round < 6; round++) {
            holding(
                lock,
                worker + round,
                hold -> {
                  assertThat(inside.incrementAndGet()).isOne();
                  long token = rig.token(hold);
                  long before = highest.getAndAccumulate(token, Math::max);
                  assertThat(token).isStrictlyBetween(exclusive ? before : 0, TWO_TO_THE_53);
                  LockSupport.parkNanos(500_000);
                  inside.decrementAndGet();
                });
          }
        });
  }

  @Across(kinds = PLAIN)
  void everyExclusiveKindOfOneNameIsOneLock(Rig rig) {
    List<Function<LockManager, DistributedLock>> faces = new ArrayList<>();
    Stream.of(PLAIN, FENCED, FAIR, WRITE)
        .filter(rig.store()::supports)
        .forEach(kind -> faces.add(manager -> kind.of(manager, rig.name())));
    if (rig.store().supports(SEMAPHORE)) {
      faces.add(manager -> manager.getSemaphore(rig.name(), 1));
    }

    long previous = 0;
    for (var held : faces) {
      long token = held.apply(rig.here()).lockAndGetToken();
      assertThat(token).isGreaterThan(previous);
      for (var other : faces) {
        assertThat(other.apply(rig.there()).tryLock()).isFalse();
        assertThat(other.apply(rig.here()).lockAndGetToken()).isEqualTo(token);
        other.apply(rig.here()).unlock();
      }
      held.apply(rig.here()).unlock();
      previous = token;
    }
  }

  @Across(
      kinds = {PLAIN, FENCED, FAIR, READ, WRITE, SEMAPHORE},
      sample = true)
  void everyWayToAskGivesTheSameToken(Rig rig) {
    DistributedLock lock = rig.lock();
    long token = lock.lockAndGetToken();
    Hold hold = lock.currentHold();

    assertThat(hold.token()).isEqualTo(token).isEqualTo(hold.token(lock.getName()));
    assertThatIllegalArgumentException().isThrownBy(() -> hold.token("another"));
    lock.unlock();
  }

  /** Threads of one manager pass a lock among themselves, with tokens from a limited block. */
  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE, REDLOCK_3})
  void tokensRiseThroughThousandsOfQuickTurns(Rig rig) throws Exception {
    List<DistributedLock> locks = List.of(rig.lock(), rig.rival());
    AtomicLong last = new AtomicLong();

    rig.inParallel(
        6,
        worker -> {
          DistributedLock lock = locks.get(worker % 2);
          for (int round = 0; round < (rig.store().isRedlock() ? 50 : 1_000); round++) {
            long token = lock.lockAndGetToken();
            assertThat(token).isGreaterThan(last.getAndSet(token));
            lock.unlock();
          }
        });
  }

  /** Takes the lock in one of the four ways that there are. */
  private static void holding(DistributedLock lock, int way, Consumer<Hold> work) throws Exception {
    if (way % 4 < 2) {
      assertThat(lock.tryLock(LONG.toSeconds(), way % 4 == 0 ? -1 : 60, SECONDS)).isTrue();
      work.accept(lock.currentHold());
      lock.unlock();
    } else {
      try (LockHandle handle =
          way % 4 == 2 ? lock.acquire(LONG) : resultOf(lock.acquireAsync(LONG))) {
        work.accept(handle);
      }
    }
  }
}
