package io.holdfast.contract;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.Leadership;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import io.holdfast.LockTesting;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.Across;
import io.holdfast.testing.Futures;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Task;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Elections: who runs the task, and how it is stopped. */
@LockTests
class LeaderTest {
  private static final String PATIENT = "shutdown.grace=1m";

  /** Notes each run, and ends it once it has been interrupted and may return. */
  private static final class Job implements Leadership.Task {
    final BlockingQueue<Hold> runs = new LinkedBlockingQueue<>();
    final AtomicInteger interrupts = new AtomicInteger();
    final Semaphore mayReturn;

    Job(boolean stubborn) {
      mayReturn = new Semaphore(stubborn ? 0 : Integer.MAX_VALUE);
    }

    @Override
    public void run(Hold hold) {
      runs.add(hold);
      try {
        new CountDownLatch(1).await();
      } catch (InterruptedException e) {
        interrupts.incrementAndGet();
      }
      mayReturn.acquireUninterruptibly();
    }

    Hold nextRun() throws InterruptedException {
      Hold hold = runs.poll(LONG.toSeconds(), SECONDS);
      assertThat(hold).as("a run of the task").isNotNull();
      return hold;
    }

    void awaitInterrupts(int count) {
      eventually().untilAsserted(() -> assertThat(interrupts).hasValue(count));
    }
  }

  @Across(kinds = PLAIN)
  void oneLeadsAndTheOtherFollowsWhenItStepsDown(Rig rig) throws Exception {
    rig.configure(PATIENT);
    Job first = new Job(false);
    Job second = new Job(false);
    Leadership here = rig.here().lead(rig.name(), first);
    Hold before = first.nextRun();
    Leadership there = rig.there().lead(rig.name(), second);
    rig.awaitWaiters(1);

    assertThat(here.isLeader()).isTrue();
    assertThat(there.isLeader()).isFalse();
    assertThat(before.remaining()).isBetween(ofSeconds(1), ofSeconds(10));
    LockInfo.Holder leader = rig.lock().info().holders().get(0);
    assertThat(leader.node()).isEqualTo("here");
    assertThat(leader.thread()).isEqualTo("holdfast-leader-" + rig.name());

    here.close();

    assertThat(here.isLeader()).isFalse();
    assertThat(first.interrupts).hasValue(1);
    assertThat(second.nextRun().token()).isGreaterThan(before.token());
    assertThat(there.isLeader()).isTrue();
    there.close();
    rig.assertFree();
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void theLeaseIsRenewedPastTheMaximumHold(Rig rig) throws Exception {
    rig.useShortLease();
    rig.configure(PATIENT, "max-hold=" + SHORT_LEASE);
    Job job = new Job(false);

    try (Leadership leadership = rig.here().lead(rig.name(), job)) {
      Hold hold = job.nextRun();
      throughout(
          SHORT_LEASE.multipliedBy(2).plusMillis(500),
          () -> assertThat(hold.remaining()).isPositive().isLessThan(SHORT_LEASE));
      assertThat(leadership.isLeader()).isTrue();
    }
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void aLossInterruptsTheTaskWhichDoesNotRunAgainUntilItHasReturned(Rig rig) throws Exception {
    rig.configure(PATIENT);
    Job job = new Job(true);
    Leadership leadership = rig.here().lead(rig.name(), SHORT_LEASE, job);
    @SuppressWarnings("UnnecessaryMethodReference") // The same task, as another object.
    Leadership twin = rig.here().lead(rig.name(), SHORT_LEASE, job::run);
    Hold lost = job.nextRun();

    rig.forceUnlock();

    job.awaitInterrupts(1);
    assertThat(lost.isValid()).isFalse();
    throughout(SHORT_LEASE, () -> assertThat(leadership.isLeader() || twin.isLeader()).isFalse());
    assertThat(job.runs).isEmpty();
    job.mayReturn.release(100);
    assertThat(job.nextRun().token()).isGreaterThan(lost.token());
    leadership.close();
    twin.close();
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void theLockIsRenewedUntilATaskThatWasToldToStopReturns(Rig rig) throws Exception {
    rig.configure(PATIENT);
    Job job = new Job(true);
    Leadership leadership = rig.here().lead(rig.name(), SHORT_LEASE, job);
    Hold hold = job.nextRun();
    CountDownLatch told = new CountDownLatch(1);
    hold.onLost(told::countDown);

    Task<Void> closing = rig.start(leadership::close);

    job.awaitInterrupts(1);
    assertThat(told.await(LONG.toSeconds(), SECONDS)).isTrue();
    assertThatThrownBy(hold::ensureValid).isInstanceOf(LockLostException.class);
    throughout(SHORT_LEASE.plusMillis(500), rig::assertTaken);
    assertThat(closing.isDone()).isFalse();
    job.mayReturn.release();
    closing.get();
    rig.assertFree();
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void aLossWhileSteppingDownIsLogged(Rig rig) throws Exception {
    rig.configure(PATIENT);
    Job job = new Job(true);
    Leadership leadership = rig.here().lead(rig.name(), job);
    job.nextRun();
    Task<Void> closing = rig.start(leadership::close);
    job.awaitInterrupts(1);

    rig.forceUnlock();

    assertThat(rig.awaitWarning("was lost: REMOVED")).contains(rig.name());
    job.mayReturn.release();
    closing.get();
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void afterTheGraceItIsLeftToExpire(Rig rig) throws Exception {
    rig.configure("shutdown.grace=100ms");
    Job job = new Job(true);
    Leadership leadership = rig.here().lead(rig.name(), ofSeconds(3), job);
    job.nextRun();

    leadership.close();

    rig.assertTaken();
    assertThat(rig.awaitWarning("left to expire")).contains(rig.name(), "holdfast.shutdown.grace");
    try (LockHandle next = rig.rival().acquire(LONG)) {
      job.mayReturn.release();
      throughout(ofMillis(200), () -> assertThat(rig.lock().isLocked() && next.isValid()).isTrue());
    }
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void itsOwnNodeDoesNotTakeAnOverdueLeaderForAStray(Rig rig) throws Exception {
    rig.useShortLease(); // Heartbeats, which clear stray holders, are then frequent.
    Job job = new Job(true);
    Leadership leadership = rig.here().lead(rig.name(), ofMinutes(5), job);
    job.nextRun();
    leadership.close();
    rig.awaitWarning("left to expire");

    assertThat(rig.lock().tryAcquire(SHORT_LEASE)).isEmpty();

    job.mayReturn.release();
    rig.lock().acquire(LONG).close();
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void closingTheManagerStopsLeadersAndCandidates(Rig rig) throws Exception {
    rig.configure(PATIENT);
    Job job = new Job(false);
    Job candidate = new Job(false);
    Leadership leadership = rig.here().lead(rig.name(), job);
    job.nextRun();
    rig.here().lead(rig.name(), candidate);
    rig.awaitWaiters(1);

    rig.here().close();

    assertThat(job.interrupts).hasValue(1);
    assertThat(candidate.runs).isEmpty();
    assertThat(leadership.isLeader()).isFalse();
    rig.assertFree();
    leadership.close();
    assertThatThrownBy(() -> rig.here().lead(rig.name(), job))
        .isInstanceOf(LockUnavailableException.class);
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void aShutdownNeverReleasesUnderARunningTask(Rig rig) throws Exception {
    rig.configure("shutdown.grace=100ms", "shutdown.release-all=true");
    rig.allowWarnings("left to expire");
    Job job = new Job(true);
    rig.here().lead(rig.name(), ofMinutes(5), job);
    job.nextRun();

    rig.here().close();

    rig.assertTaken();
    job.mayReturn.release();
    rig.rival().acquire(LONG).close();
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void aTaskCanCloseItsOwnElectionOrManagerWithoutWaiting(Rig rig) throws Exception {
    rig.configure("shutdown.grace=1h");
    rig.allowWarnings("left to expire");
    LockManager manager = rig.here();
    DistributedLock rival = rig.rival();

    for (boolean wholeManager : new boolean[] {false, true}) {
      CompletableFuture<AutoCloseable> toClose = new CompletableFuture<>();
      CompletableFuture<List<Boolean>> seen = new CompletableFuture<>();
      Leadership leadership =
          manager.lead(
              rig.name(),
              ofMinutes(5),
              hold -> {
                Futures.join(toClose).close();
                seen.complete(List.of(hold.isValid(), rival.isLocked()));
              });
      toClose.complete(wholeManager ? manager : leadership);

      assertThat(Futures.join(seen)).as("valid, and locked").containsExactly(false, true);
      rival.acquire(LONG).close();
    }
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void aLeaderWhoseTaskEndsStandsAgainAtTheBack(Rig rig) throws Exception {
    rig.configure(PATIENT);
    CountDownLatch done = new CountDownLatch(1);
    Leadership here = rig.here().lead(rig.name(), hold -> done.await());
    eventually().until(here::isLeader);
    Job other = new Job(false);
    Leadership there = rig.there().lead(rig.name(), other);
    rig.awaitWaiters(1);

    done.countDown();

    other.nextRun();
    rig.awaitWaiters(1);
    here.close();
    assertThat(rig.lock().info().waiters()).isZero();
    there.close();
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void anOutageEndsTheLeadButNotTheCandidacy(Rig rig) throws Exception {
    rig.useShortLease();
    rig.configure(PATIENT, "timeout=500ms");
    rig.allowOutageWarnings();
    rig.allowWarnings("has stopped answering");
    Job job = new Job(false);

    try (Leadership leadership = rig.here().lead(rig.name(), job)) {
      job.nextRun();
      LockTesting.Outage outage = LockTesting.outage(rig.here());
      job.awaitInterrupts(1);
      throughout(SHORT_LEASE.multipliedBy(2), () -> assertThat(leadership.isLeader()).isFalse());
      outage.close();

      assertThat(job.nextRun().isValid()).isTrue();
    }
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void aRefusalIsLoggedAndDoesNotEndItEither(Rig rig) throws Exception {
    rig.configure(PATIENT);
    LockHandle permit = rig.there().getSemaphore(rig.name(), 2).acquire(ZERO);
    Job job = new Job(false);

    try (Leadership leadership = rig.here().lead(rig.name(), job)) {
      assertThat(rig.awaitWarning("Cannot stand for leader")).contains(rig.name());
      permit.close();

      job.nextRun();
      assertThat(leadership.isLeader()).isTrue();
    }
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void badArgumentsAreRefused(Rig rig) {
    LockManager manager = rig.here();

    assertThatIllegalArgumentException().isThrownBy(() -> manager.lead(" ", hold -> {}));
    assertThatIllegalArgumentException().isThrownBy(() -> manager.lead("a", null));
    assertThatIllegalArgumentException().isThrownBy(() -> manager.lead("a", null, hold -> {}));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> manager.lead("a", ofMillis(99), hold -> {}));
  }
}
