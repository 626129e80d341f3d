package io.holdfast.it.redisson;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Neither library starves the other. */
class TurnsTest extends BothLibraries {
  @ParameterizedTest
  @EnumSource
  void redissonGetsInWhileHoldfastHandsTheLockAround(Kind kind) throws Exception {
    try (Loops here = Loops.hogging(kind.of(locks, name), 2);
        Loops there = Loops.hogging(kind.of(otherLocks, name), 2)) {
      here.awaitMore(2);
      there.awaitMore(2);
      getsIn(kind.of(redisson, name), kind == Kind.SPIN ? 1 : 3, here);
      there.awaitMore(1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAIN", "SPIN"})
  void redissonGetsInBetweenTheHoldsOfOneTightLoop(Kind kind) throws Exception {
    try (Loops ours = Loops.hogging(kind.of(locks, name), 1)) {
      ours.awaitMore(2);
      getsIn(kind.of(redisson, name), 1, ours);
    }
  }

  /** Redisson's overlapping readers starve every writer, its own too, so they are left out. */
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "REDISSON_READS")
  void holdfastGetsInWhileRedissonHandsTheLockAround(Kind kind) throws Exception {
    try (Loops theirs = Loops.hogging(kind.of(redisson, name), 4)) {
      theirs.awaitMore(2);
      getsIn(kind.of(locks, name), 3, theirs);
    }
  }

  @Test
  void withNoRedissonInSightALongHoldTurnsNobodyAway() throws Exception {
    DistributedLock read = locks.getReadWriteLock(name).readLock();
    DistributedLock plain = locks.getLock(name + "-plain");
    try (LockHandle reader = read.acquire(PATIENCE)) {
      LockHandle holder = plain.acquire(PATIENCE);
      Thread.sleep(1_100); // Longer than Holdfast's longest turn.
      holder.close();

      assertThat(plain.tryAcquire(Duration.ZERO)).hasValueSatisfying(LockHandle::close);
      assertThat(read.tryAcquire(Duration.ZERO)).hasValueSatisfying(LockHandle::close);
      assertThat(reader.isValid()).isTrue();
    }
  }

  private static void getsIn(Lock lock, int times, Loops others) throws InterruptedException {
    for (int i = 0; i < times; i++) {
      assertThat(lock.tryLock(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
      lock.unlock();
      others.awaitMore(2);
    }
  }
}
