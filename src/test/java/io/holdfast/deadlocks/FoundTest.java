package io.holdfast.deadlocks;

import static io.holdfast.deadlocks.Circles.cycleOf;
import static io.holdfast.deadlocks.Circles.interruptAll;
import static io.holdfast.deadlocks.Circles.seenBy;
import static io.holdfast.deadlocks.Circles.waitsBehind;
import static io.holdfast.deadlocks.Circles.waitsFor;
import static io.holdfast.testing.Backend.CLUSTER;
import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.REDLOCK_3;
import static io.holdfast.testing.Backend.SENTINEL;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SLACK;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockBusyException;
import io.holdfast.LockDeadlockException;
import io.holdfast.LockManager;
import io.holdfast.testing.Across;
import io.holdfast.testing.Futures;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import io.holdfast.testing.Stopwatch;
import io.holdfast.testing.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;

/** Circles that must be found, and what then happens to their waits. */
@LockTests
class FoundTest {
  /** A circle is promised to be found within 3 s. */
  private static final Duration OUTLASTS_DETECTION = ofSeconds(3).plus(SLACK);

  @Across(
      kinds = PLAIN,
      stores = {STANDALONE, CLUSTER})
  void byDefaultOneWarningShowsTheCircleAndWaitsLastAsBefore(Rig rig) throws Exception {
    LockManager third = rig.newManager("node=third");
    Circles circles = new Circles(rig);
    Task<Void> timed =
        circles.thread(
            "one", rig.here().getLock("a"), waitsFor(rig.here().getLock("b"), OUTLASTS_DETECTION));
    Task<Void> two =
        circles.thread("two", rig.there().getLock("b"), waitsFor(rig.there().getLock("c\n")));
    Task<Void> three = circles.thread("three", third.getLock("c\n"), waitsFor(third.getLock("a")));
    Stopwatch watch = Stopwatch.start();
    circles.go();
    List<String> lines =
        List.of(
            "here (thread one) waits for lock 'b', held by there (thread two)",
            "there (thread two) waits for lock 'c\\u000a', held by third (thread three)",
            "third (thread three) waits for lock 'a', held by here (thread one)");

    assertThat(rig.awaitWarning("Deadlock")).contains(lines).doesNotContain("c\n");
    assertThat(seenBy(rig.newManager()))
        .singleElement()
        .satisfies(circle -> assertThat(circle.lines()).containsExactlyInAnyOrderElementsOf(lines));
    assertThat(cycleOf(timed)).containsExactly("b", "c\n", "a");
    assertThat(watch.elapsed()).isGreaterThanOrEqualTo(OUTLASTS_DETECTION);
    assertThat(timed.failure())
        .hasMessageStartingWith("Lock 'b' is in a deadlock after")
        .hasMessageEndingWith(String.join("; ", lines));
    two.get();
    three.get();
    assertThat(rig.warnings()).hasSize(1);
    assertThat(seenBy(rig.here())).isEmpty();
  }

  @Across(kinds = PLAIN, stores = REDLOCK_3)
  void underRedlockLocksThatABareMajorityHasAreInACircleToo(Rig rig) throws Exception {
    Circles circles = new Circles(rig);
    List<Task<Void>> tasks =
        List.of(
            circles.thread("one", rig.here().getLock("a"), waitsFor(rig.here().getLock("b"))),
            circles.thread("two", rig.there().getLock("b"), waitsFor(rig.there().getLock("a"))));
    String[] keys = {rig.prefix() + "a", rig.prefix() + "b"};
    // A lock is granted before the slowest server has it, and the deletion must leave a majority.
    for (HostAndPort address : rig.servers()) {
      try (Jedis server = new Jedis(address)) {
        eventually().until(() -> server.exists(keys) == 2);
      }
    }
    try (Jedis last = new Jedis(rig.servers().get(2))) {
      last.del(keys);
    }
    circles.go();

    rig.awaitWarning("Deadlock");

    LockManager operator = rig.newManager();
    throughout(ofMillis(500), () -> assertThat(seenBy(operator)).hasSize(1));
    interruptAll(tasks);
  }

  @Across(kinds = PLAIN, stores = STANDALONE)
  void aWaitThatOutlivesItsCircleIsPlainlyBusy(Rig rig) throws Exception {
    CountDownLatch done = new CountDownLatch(1);
    Circles circles = new Circles(rig);
    Task<Void> keeper =
        circles.thread(
            "keeper",
            rig.here().getLock("a"),
            () -> {
              assertThatThrownBy(waitsFor(rig.here().getLock("b"))::run)
                  .isInstanceOf(InterruptedException.class);
              done.await();
            });
    Task<Void> timed =
        circles.thread(
            "timed",
            rig.there().getLock("b"),
            waitsFor(rig.there().getLock("a"), OUTLASTS_DETECTION.plusSeconds(1)));
    circles.go();
    rig.awaitWarning("Deadlock");

    keeper.interrupt();

    assertThat(timed.failure()).isExactlyInstanceOf(LockBusyException.class);
    done.countDown();
    keeper.get();
  }

  @Across(kinds = PLAIN, stores = SENTINEL)
  void refuseEndsTheWaitThatWouldHaveEndedFirstButNoTry(Rig rig) throws Exception {
    rig.configure("deadlocks=refuse");
    LockManager here = rig.here();
    LockManager there = rig.there();
    Circles circles = new Circles(rig);
    Task<Void> trying =
        circles.thread(
            "try",
            here.getLock("a"),
            () -> here.getLock("b").tryAcquire(LONG).orElseThrow().close());
    Task<Void> later =
        circles.thread("later", there.getLock("b"), waitsFor(there.getLock("c"), ofMinutes(3)));
    Task<Void> sooner =
        circles.thread("sooner", here.getLock("c"), waitsFor(here.getLock("d"), ofMinutes(2)));
    Task<Void> untimed =
        circles.thread("untimed", there.getLock("d"), waitsFor(there.getLock("a")));
    circles.go();

    assertThat(cycleOf(sooner)).containsExactly("d", "a", "b", "c");
    for (Task<Void> other : List.of(trying, later, untimed)) {
      other.get();
    }
    assertThat(rig.awaitWarning("Deadlock"))
        .contains("Deadlock: here (thread sooner) waits for lock 'd'", "is ended with");
    assertThat(rig.warnings()).hasSize(1);
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void aCircleOfTriesIsLoggedAndWaitsItsTime(Rig rig) throws Exception {
    rig.configure("deadlocks=refuse");
    DistributedLock a = rig.here().getLock("a");
    DistributedLock b = rig.here().getLock("b");
    Circles circles = new Circles(rig);
    Task<Void> first =
        circles.thread(
            "first",
            a,
            () -> assertThat(b.tryLock(OUTLASTS_DETECTION.toMillis(), MILLISECONDS)).isFalse());
    Task<Void> second = circles.thread("second", b, () -> a.tryAcquire(LONG).orElseThrow().close());
    Stopwatch watch = Stopwatch.start();
    circles.go();

    first.get();

    assertThat(watch.elapsed()).isGreaterThanOrEqualTo(OUTLASTS_DETECTION);
    second.get();
    assertThat(rig.awaitWarning("Deadlock")).contains("The waits go on");
  }

  @Across(
      kinds = READ,
      stores = {MEMORY, CLUSTER, REDLOCK_3})
  void aReaderWaitsForTheWriterThatIsQueuedAheadOfIt(Rig rig) throws Exception {
    LockManager third = rig.newManager("node=third");
    DistributedLock read = rig.there().getReadWriteLock("rw").readLock();
    LockManager here = rig.newManager("node=here", "deadlocks=refuse");
    Circles circles = new Circles(rig);
    Task<Void> holder =
        circles.thread(
            "holder", here.getReadWriteLock("rw").readLock(), waitsFor(here.getLock("b")));
    Task<Void> reader =
        circles.thread("reader", rig.there().getLock("b"), waitsBehind(read, 1, read));
    circles.go();
    Task<Void> writer =
        rig.startDedicated(
            () -> {
              Thread.currentThread().setName("writer");
              waitsFor(third.getReadWriteLock("rw").writeLock()).run();
            });

    assertThat(cycleOf(holder)).containsExactly("b", "rw");
    assertThat(rig.awaitWarning("Deadlock"))
        .contains(
            "there (thread reader) waits for read lock 'rw', behind the queued writer third (thread writer)",
            "third (thread writer) waits for lock 'rw', held by here (thread holder)");
    reader.get();
    writer.get();
  }

  @Across(kinds = READ, stores = STANDALONE)
  void theQueuedWriterNeedBlockNoThread(Rig rig) throws Exception {
    DistributedLock read = rig.lock(rig.there());
    LockManager here = rig.newManager("deadlocks=refuse");
    Circles circles = new Circles(rig);
    Task<Void> holder = circles.thread("holder", rig.lock(here), waitsFor(here.getLock("b")));
    Task<Void> reader =
        circles.thread("reader", rig.there().getLock("b"), waitsBehind(read, 1, read));
    circles.go();

    Futures.join(rig.rival(rig.newManager("node=third")).acquireAsync(LONG)).close();

    assertThat(cycleOf(holder)).containsExactly("b", rig.name());
    assertThat(rig.awaitWarning("Deadlock")).contains("behind the queued writer third");
    reader.get();
  }

  /** The writers would end first, but each has another to take its place. */
  @Across(
      kinds = {PLAIN, FAIR},
      stores = STANDALONE)
  void ofSeveralQueuedWritersThatHoldNothingNoneIsRefused(Rig rig) throws Exception {
    rig.configure("deadlocks=refuse");
    DistributedLock read = rig.there().getReadWriteLock(rig.name()).readLock();
    DistributedLock write = rig.lock(rig.newManager());
    Circles circles = new Circles(rig);
    Task<Void> holder =
        circles.thread(
            "holder",
            rig.here().getReadWriteLock(rig.name()).readLock(),
            waitsFor(rig.here().getLock("b"), ofMinutes(2)));
    Task<Void> reader =
        circles.thread("reader", rig.there().getLock("b"), waitsBehind(write, 5, read));
    circles.go();

    rig.inParallel(5, writer -> waitsFor(write, ofMinutes(1)).run());

    assertThat(cycleOf(holder)).containsExactly("b", rig.name());
    reader.get();
    assertThat(rig.warnings()).containsExactly(rig.awaitWarning("Deadlock"));
  }

  /** With a slow network, a round of the detector often falls into a wait's last exchange. */
  @Across(kinds = PLAIN, stores = STANDALONE)
  void everyWaitThatRunsOutInItsCircleSaysSo(Rig rig) throws Exception {
    rig.allowWarnings("Deadlock");
    rig.relayHere().delay(ofMillis(20));
    Circles circles = new Circles(rig);
    List<Task<Void>> waits = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      DistributedLock lock = rig.here().getFairLock("own" + i);
      waits.add(
          circles.thread("self", lock, waitsFor(lock, OUTLASTS_DETECTION.plusMillis(12L * i))));
    }
    circles.go();

    assertThat(waits).allSatisfy(wait -> assertThat(cycleOf(wait)).hasSize(1));
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void aManagerSaysOnceThatItHasTooMuchToReport(Rig rig) throws Exception {
    rig.allowWarnings("Deadlock");
    Circles circles = new Circles(rig);
    List<Task<Void>> waits = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      DistributedLock lock = rig.here().getLock("x".repeat(1_000) + i);
      waits.add(circles.thread("self", lock, waitsFor(lock, LONG)));
    }
    circles.go();

    String warning = rig.awaitWarning("not all can be checked");

    throughout(SLACK, () -> assertThat(rig.warnings()).containsOnlyOnce(warning));
    interruptAll(waits);
  }

  @Across(kinds = PLAIN, stores = STANDALONE)
  void aSemaphoreCountsWhenAllItsHoldersAreInTheDeadlock(Rig rig) throws Exception {
    LockManager here = rig.newManager("node=here", "deadlocks=refuse");
    LockManager there = rig.there();
    Circles circles = new Circles(rig);
    Task<Void> one =
        circles.thread("one", there.getSemaphore("s", 2), waitsFor(there.getLock("a")));
    Task<Void> two =
        circles.thread("two", there.getSemaphore("s", 2), waitsFor(there.getLock("a")));
    Task<Void> third =
        circles.thread("third", here.getLock("a"), waitsFor(here.getSemaphore("s", 2)));
    circles.go();

    assertThat(cycleOf(third)).containsExactly("s", "a");
    assertThat(rig.awaitWarning("Deadlock")).contains("waits for a permit of 's'");
    one.get();
    two.get();
  }

  @Across(kinds = PLAIN, stores = STANDALONE)
  void aMultiLockIsInACircleThroughTheMembersThatItHasTakenSoFar(Rig rig) throws Exception {
    LockManager here = rig.newManager("deadlocks=refuse");
    DistributedLock a = rig.there().getLock("a");
    DistributedLock b = rig.there().getLock("b");
    b.lock();
    Task<Void> multi =
        rig.startDedicated(() -> here.getMultiLock("a", "b").withLease(ofMinutes(1)).lock());
    eventually().until(a::isLocked);

    assertThat(a.tryLock(LONG.toSeconds(), SECONDS)).isTrue();

    assertThat(cycleOf(multi)).containsExactly("b", "a");
    rig.awaitWarning("Deadlock");
    a.unlock();
    b.unlock();
  }

  @Across(kinds = PLAIN, stores = STANDALONE)
  void aThreadCanWaitForItselfThroughAnotherManagerOfTheSameStore(Rig rig) {
    rig.configure("deadlocks=refuse");
    rig.lock().lock();

    assertThatExceptionOfType(LockDeadlockException.class)
        .isThrownBy(rig.rival()::lock)
        .satisfies(e -> assertThat(e.cycle()).containsExactly(rig.name()));

    rig.awaitWarning("Deadlock");
    rig.lock().unlock();
  }

  @Across(kinds = PLAIN, stores = STANDALONE)
  void eachOfManyDeadlocksLosesOneWaitAndSoDoesALongCircle(Rig rig) throws Exception {
    rig.configure("deadlocks=refuse");
    rig.allowWarnings("Deadlock");
    List<LockManager> managers = List.of(rig.here(), rig.there());
    Circles circles = new Circles(rig);
    List<Task<Void>> pairs = new ArrayList<>();
    List<Task<Void>> ring = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      LockManager locks = managers.get(i % 2);
      pairs.add(
          circles.thread("pair", locks.getLock("p" + i), waitsFor(locks.getLock("p" + (i ^ 1)))));
      ring.add(
          circles.thread(
              "ring", locks.getLock("r" + i), waitsFor(locks.getLock("r" + (i + 1) % 100))));
    }
    circles.go();

    eventually().until(() -> Stream.concat(pairs.stream(), ring.stream()).allMatch(Task::isDone));

    assertThat(pairs)
        .filteredOn(task -> task.future().isCompletedExceptionally())
        .hasSize(50)
        .allSatisfy(task -> assertThat(cycleOf(task)).hasSize(2));
    assertThat(ring)
        .filteredOn(task -> task.future().isCompletedExceptionally())
        .singleElement()
        .satisfies(task -> assertThat(cycleOf(task)).hasSize(100));
    eventually().untilAsserted(() -> assertThat(rig.warnings()).hasSize(51));
  }
}
