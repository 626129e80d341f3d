package io.holdfast.it.redisson;

import static io.holdfast.it.redisson.BothLibraries.PATIENCE;
import static io.holdfast.it.redisson.BothLibraries.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.DistributedLock;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RSemaphore;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisException;

/**
 * Both sides of rows in the manual's table of differences. Interop is off, so one name is two
 * separate locks.
 */
@SuppressWarnings("LockNotBeforeTry") // Each test has a name of its own to leave locked.
class DifferencesTest {
  private static final Map<String, String> NO_GRACE = Map.of("holdfast.shutdown.grace", "0");

  private static RedissonClient redisson;
  private static LockManager locks;

  private final String name = UUID.randomUUID().toString();

  @BeforeAll
  static void connect() {
    redisson = Site.STANDALONE.redisson();
    locks = Site.STANDALONE.holdfast(NO_GRACE);
  }

  @AfterAll
  static void disconnect() {
    locks.close();
    Site.close(redisson);
  }

  @Test
  @EnabledIfSystemProperty(
      named = "redisson.version",
      matches = "4.*",
      disabledReason = "Redisson 3 has no such lock")
  void aNonReentrantLockRefusesItsHolderWhereAHandleWaits() throws Exception {
    RLock theirs = redisson.getNonReentrantLock(name);
    theirs.lock();
    assertThatThrownBy(theirs::lock).isInstanceOf(IllegalMonitorStateException.class);
    theirs.unlock();

    DistributedLock ours = locks.getLock(name);
    Duration wait = Duration.ofMillis(200);
    try (LockHandle first = ours.acquire(PATIENCE)) {
      long start = System.nanoTime();
      assertThatThrownBy(() -> ours.acquire(wait)).isInstanceOf(LockBusyException.class);
      assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(wait);
      assertThat(first.isValid()).isTrue();
    }
  }

  @Test
  void onlyHoldfastReleasesTheClosingThreadsLocks() throws Exception {
    RedissonClient client = Site.STANDALONE.redisson();
    client.getLock(name).lock();
    Site.close(client);
    assertThat(redisson.getLock(name).isLocked()).isTrue();

    LockManager manager = Site.STANDALONE.holdfast(NO_GRACE);
    manager.getLock(name).lock();
    LockHandle open = manager.getLock(name + "handle").acquire(PATIENCE);
    manager.close();
    assertThat(locks.getLock(name).isLocked()).isFalse();
    assertThat(open.isValid()).isFalse();
    assertThat(locks.getLock(name + "handle").isLocked()).isTrue();
  }

  @Test
  void onlyRedissonFailsOnAThreadThatIsAlreadyInterrupted() {
    RLock theirs = redisson.getLock(name);
    // Until the pause ends no answer comes, so Redisson has to wait for it.
    Site.STANDALONE.serverOf(name).call(redis -> redis.clientPause(300));
    Thread.currentThread().interrupt();
    Throwable failure = catchThrowable(() -> theirs.tryLock(1, SECONDS));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(failure).isInstanceOf(RedisException.class);

    DistributedLock ours = locks.getLock(name);
    Thread.currentThread().interrupt();
    failure = catchThrowable(() -> ours.tryLock(1, SECONDS));
    assertThat(Thread.interrupted()).isFalse();
    assertThat(failure).isInstanceOf(InterruptedException.class);

    Thread.currentThread().interrupt();
    ours.lock();
    ours.unlock();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(ours.isLocked()).isFalse();
  }

  @Test
  void onlyHoldfastKeepsAnInterruptThatComesWhileLockWaits() throws Exception {
    assertThat(isInterruptedAfterWaiting(redisson.getLock(name))).isFalse();
    assertThat(isInterruptedAfterWaiting(locks.getLock(name))).isTrue();
  }

  private static boolean isInterruptedAfterWaiting(Lock lock) throws Exception {
    FutureTask<Boolean> flag =
        new FutureTask<>(
            () -> {
              lock.lock();
              boolean interrupted = Thread.interrupted();
              lock.unlock();
              return interrupted;
            });
    Thread waiter = new Thread(flag);
    lock.lock();
    waiter.start();
    // Redisson sleeps on a semaphore. An interrupt while it awaits an answer would fail the call.
    Class<?> sleepsIn = lock instanceof RLock ? Semaphore.class : LockSupport.class;
    eventually(
        () ->
            Stream.of(waiter.getStackTrace())
                .anyMatch(frame -> frame.getClassName().equals(sleepsIn.getName())));

    waiter.interrupt();
    if (lock instanceof RLock) {
      // Otherwise the release could wake it before it has seen the interrupt.
      eventually(() -> !waiter.isInterrupted());
    }
    lock.unlock();
    return flag.get(PATIENCE.toSeconds(), SECONDS);
  }

  @Test
  void onlyRedissonLetsAThreadUnlockAFairLockThatIsFree() {
    RLock theirs = redisson.getFairLock(name);
    theirs.unlock();
    theirs.lock(50, MILLISECONDS);
    eventually(() -> !theirs.isLocked());
    theirs.unlock();

    DistributedLock ours = locks.getFairLock(name);
    assertThatThrownBy(ours::unlock).isInstanceOf(IllegalMonitorStateException.class);
    ours.lock(500, MILLISECONDS);
    eventually(() -> !ours.isLocked());
    assertThatThrownBy(ours::unlock).isInstanceOf(LockLostException.class);
  }

  @Test
  void theRemainingTimeIsShortOfTheLeaseByAMargin() {
    // The margin of a long lease is far more than any delay in this test.
    Duration lease = Duration.ofSeconds(100_000);
    Duration lessMargin = lease.minusSeconds(1000).minusMillis(10);

    RLock theirs = redisson.getLock(name);
    theirs.lock(lease.toSeconds(), SECONDS);
    assertThat(Duration.ofMillis(theirs.remainTimeToLive()))
        .isBetween(lease.minus(PATIENCE), lease);
    theirs.unlock();
    assertThat(theirs.remainTimeToLive()).isEqualTo(-2);

    DistributedLock ours = locks.getLock(name);
    ours.lock(lease.toSeconds(), SECONDS);
    assertThat(ours.currentHold().remaining()).isBetween(lessMargin.minus(PATIENCE), lessMargin);
    assertThat(ours.info().holders().get(0).remaining()).isBetween(lease.minus(PATIENCE), lease);
    ours.unlock();
  }

  @Test
  void aLeaseOfZeroIsRenewedByRedissonAndRefusedByHoldfast() {
    RedissonClient client =
        Redisson.create(Site.STANDALONE.redissonConfig().setLockWatchdogTimeout(1500));
    try {
      RLock theirs = client.getLock(name);
      theirs.lock(0, SECONDS);
      eventually(
          () -> {
            long before = theirs.remainTimeToLive();
            Thread.sleep(100);
            return theirs.remainTimeToLive() > before;
          });
    } finally {
      Site.close(client);
    }

    assertThatThrownBy(() -> locks.getLock(name).lock(0, SECONDS))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aReaderThatTriesTheWriteLockGetsFalseOrAnException() {
    var theirs = redisson.getReadWriteLock(name);
    theirs.readLock().lock();
    assertThat(theirs.writeLock().tryLock()).isFalse();
    theirs.readLock().unlock();

    var ours = locks.getReadWriteLock(name);
    ours.readLock().lock();
    assertThatThrownBy(ours.writeLock()::tryLock).isInstanceOf(IllegalStateException.class);
    ours.readLock().unlock();
  }

  @Test
  void onlyRedissonLetsAThreadReleaseAPermitThatItNeverTook() {
    RSemaphore theirs = redisson.getSemaphore(name);
    theirs.trySetPermits(2);
    theirs.release();
    assertThat(theirs.availablePermits()).isEqualTo(3);

    assertThatThrownBy(locks.getSemaphore(name, 2)::unlock)
        .isInstanceOf(IllegalMonitorStateException.class);
  }

  @Test
  void onlyRedissonTakesAnotherPermitForTheSameThread() throws Exception {
    RPermitExpirableSemaphore theirs = redisson.getPermitExpirableSemaphore(name);
    theirs.trySetPermits(3);
    theirs.acquire();
    theirs.acquire();
    assertThat(theirs.acquiredPermits()).isEqualTo(2);

    DistributedLock ours = locks.getSemaphore(name, 3);
    ours.lock();
    ours.lock();
    assertThat(ours.info().holders()).hasSize(1);
    try (LockHandle second = ours.acquire(PATIENCE)) {
      assertThat(second.isValid()).isTrue();
      assertThat(ours.info().holders()).hasSize(2);
    }
  }

  @Test
  void onlyRedissonStoresTheCountOfPermits() {
    RPermitExpirableSemaphore theirs = redisson.getPermitExpirableSemaphore(name);
    theirs.trySetPermits(2);
    assertThat(theirs.trySetPermits(3)).isFalse();
    theirs.setPermits(4);
    assertThat(redisson.getPermitExpirableSemaphore(name).getPermits()).isEqualTo(4);

    locks.getSemaphore(name, 2).lock();
    assertThatThrownBy(() -> locks.getSemaphore(name, 3).tryAcquire(Duration.ZERO))
        .isInstanceOf(IllegalStateException.class);
    locks.getSemaphore(name, 2).unlock();
    assertThat(locks.getSemaphore(name, 3).tryLock()).isTrue();
  }
}
