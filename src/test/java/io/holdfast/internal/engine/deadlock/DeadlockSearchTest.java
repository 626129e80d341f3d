package io.holdfast.internal.engine.deadlock;

import static io.holdfast.internal.store.Request.EXCLUSIVE;
import static io.holdfast.internal.store.Request.SHARED;
import static io.holdfast.internal.store.Requests.done;
import static io.holdfast.internal.store.Requests.request;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.ManualClock;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Requests;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.WaitReports;
import io.holdfast.internal.store.memory.SimulatedServer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reports that the test writes, about locks that it takes in a store of its own. */
class DeadlockSearchTest {
  private final ManualClock clock = new ManualClock();
  private final SimulatedServer server = new SimulatedServer(clock, 0);
  private final Store store = server.direct();

  /** A wait whose id is not among these is in its manager's local queue. */
  private final List<String> queued = new ArrayList<>();

  private final List<String> refusable = new ArrayList<>();

  private final long now = clock.millis();

  @Test
  void waitsThatWereNeverSeenTogetherAreNoCircle() {
    take("a", "one:a", EXCLUSIVE);
    take("b", "two:b", EXCLUSIVE);
    report(seen("one", "b", now - 900, now - 500, exclusive("a", "one:a")));
    report(seen("two", "a", now - 499, now, exclusive("b", "two:b")));
    assertThat(circles()).isEmpty();

    report(seen("one", "b", now - 900, now - 499, exclusive("a", "one:a")));

    assertThat(circles()).singleElement().asInstanceOf(LIST).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void aNewcomerDoesNotHideTheCircleThatItJoins() {
    take("a", "one:a", SHARED);
    take("a", "new:a", SHARED);
    take("b", "two:b", EXCLUSIVE);
    report(seen("one", "b", now - 900, now - 500, shared("a", "one:a")));
    report(seen("two", "a", now - 900, now - 500, exclusive("b", "two:b")));
    report(seen("new", "b", now, now, shared("a", "new:a")));

    assertThat(circles()).hasSize(1);
  }

  @Test
  void aReportThatWasLongOnItsWayIsNotBelieved() {
    take("a", "one:a", EXCLUSIVE);
    report(seen("one", "a", now - 9_000, now - WaitReports.LIFE_MILLIS, exclusive("a", "one:a")));
    assertThat(circles()).containsExactly(List.of("a"));

    clock.pass(1);

    assertThat(circles()).isEmpty();
  }

  @Test
  void aHoldThatTheStoreNoLongerHasIsInNobodysWay() {
    take("a", "one:a", EXCLUSIVE);
    take("b", "two:b", EXCLUSIVE);
    report(waiting("one", "b", EXCLUSIVE, exclusive("a", "one:a")));
    report(waiting("two", "a", EXCLUSIVE, exclusive("b", "two:b")));
    assertThat(circles()).hasSize(1);

    done(store.evict("a", List.of("one:a")));
    take("a", "successor:a", EXCLUSIVE);

    assertThat(circles()).isEmpty();
  }

  @Test
  void aWaitThatHasLeftTheQueueIsOverWhateverItsReportSays() {
    take("a", "one:a", EXCLUSIVE);
    take("a", "one:wait", EXCLUSIVE);
    report(waiting("one", "a", EXCLUSIVE, exclusive("a", "one:a")));
    assertThat(circles()).hasSize(1);

    done(store.release(new Release("a", "one:wait", true, 0), Store.Io.CALLER));

    assertThat(circles()).isEmpty();
  }

  @Test
  void aReaderWaitsOnlyForAWriterThatIsAheadOfItInTheStore() {
    take("rw", "holder:rw", SHARED);
    take("b", "reader:b", EXCLUSIVE);
    take("rw", "unreported:wait", EXCLUSIVE);
    take("rw", "reader:wait", SHARED);
    take("rw", "writer:wait", EXCLUSIVE);
    report(waiting("holder", "b", EXCLUSIVE, shared("rw", "holder:rw")));
    report(waiting("reader", "rw", SHARED, exclusive("b", "reader:b")));
    report(waiting("writer", "rw", EXCLUSIVE));
    clock.pass(LockReading.TIME_TO_REPORT_MILLIS);

    assertThat(done(DeadlockSearch.circles(store)))
        .flatExtracting(Circle::links)
        .filteredOn(Circle.Link::behindWriter)
        .extracting(Circle.Link::blocker)
        .containsExactly(Requests.OWNER);
  }

  @Test
  void aWriterThatIsInNoReportCountsOnceItHasShownThatItIsAlive() {
    Store writers = server.direct("writers", new Inbox());
    Request write = request("rw", "writers:1", EXCLUSIVE, true);
    take("rw", "holder:rw", SHARED);
    take("b", "reader:b", EXCLUSIVE);
    done(writers.acquire(write, Store.Io.CALLER));
    take("rw", "reader:wait", SHARED);
    clock.pass(1_000);
    long later = clock.millis();
    report(reported("holder", "b", EXCLUSIVE, later, later, shared("rw", "holder:rw")));
    report(reported("reader", "rw", SHARED, later, later, exclusive("b", "reader:b")));
    clock.pass(LockReading.TIME_TO_REPORT_MILLIS);
    assertThat(circles()).isEmpty();

    done(writers.acquire(write, Store.Io.CALLER));

    assertThat(circles()).hasSize(1);
  }

  @Test
  void aCrashedWriterDoesNotHideTheCircleOfALiveOne() {
    take("rw", "holder:rw", SHARED);
    take("b", "reader:b", EXCLUSIVE);
    done(
        server
            .direct("dead", new Inbox())
            .acquire(request("rw", "dead:1", EXCLUSIVE, true), Store.Io.CALLER));
    clock.pass(2_000);
    take("rw", "live:wait", EXCLUSIVE);
    take("rw", "reader:wait", SHARED);
    long later = clock.millis();

    report(reported("holder", "b", EXCLUSIVE, later, later, shared("rw", "holder:rw")));
    report(reported("reader", "rw", SHARED, later, later, exclusive("b", "reader:b")));
    report(reported("live", "rw", EXCLUSIVE, later, later));

    assertThat(circles()).hasSize(1);
  }

  @Test
  void aWriterIsGivenTimeToBeReportedAndItsLongQueueIsThenReadAgain() {
    List<ReportedWait> waits = readerBehind("writer");
    for (int i = 0; i < 1_000; i++) {
      take("rw", "crowd:" + i, SHARED);
    }
    DeadlockSearch search = new DeadlockSearch(store);
    done(search.read(waits, now, 0));
    assertThat(search.confirmed(waits)).isEmpty();

    clock.pass(LockReading.TIME_TO_REPORT_MILLIS);
    done(search.read(waits, clock.millis(), SECONDS.toNanos(1)));

    assertThat(search.confirmed(waits)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "first, first holder, first",
    "first second, first holder, holder",
    "first second, second, second"
  })
  void aWriterThatAnotherWouldReplaceIsRefusedLast(String ahead, String mayRefuse, String chosen) {
    refusable.addAll(List.of(mayRefuse.split(" ")));
    String[] writers = ahead.split(" ", -1);
    List<ReportedWait> waits = readerBehind(writers);
    for (String writer : writers) {
      waits.add(waiting(writer, "rw", EXCLUSIVE));
    }
    take("rw", "unrelated:writer", EXCLUSIVE);
    take("rw", "unrelated:reader", SHARED);

    assertThat(chosenAmong(waits)).containsExactly(chosen);
  }

  @Test
  void theChoiceIsTheSameWhateverOtherDeadlocksAManagerIsIn() {
    refusable.addAll(List.of("first", "holder"));
    List<ReportedWait> waits = readerBehind("first", "second");
    take("x", "first:x", SHARED);
    take("x", "other:x", SHARED);
    waits.add(waiting("first", "rw", EXCLUSIVE, shared("x", "first:x")));
    waits.add(waiting("second", "rw", EXCLUSIVE));
    assertThat(chosenAmong(waits)).containsExactly("holder");

    waits.add(waiting("other", "x", EXCLUSIVE, shared("x", "other:x")));

    assertThat(chosenAmong(waits)).containsExactlyInAnyOrder("holder", "other");
  }

  @Test
  void aSemaphoreWithAHolderInAnotherDeadlockIsNoCircleOfItsOwn() {
    take("s", "one:s", 2);
    take("s", "other:s", 2);
    take("a", "two:a", EXCLUSIVE);
    take("x", "other:x", EXCLUSIVE);
    report(waiting("one", "a", EXCLUSIVE, shared("s", "one:s")));
    report(waiting("two", "s", 2, exclusive("a", "two:a")));
    report(waiting("other", "x", EXCLUSIVE, shared("s", "other:s"), exclusive("x", "other:x")));

    assertThat(circles()).containsExactly(List.of("x"));
  }

  @Test
  void aLargeDeadlockIsReadSeldomUnlessItChanges() {
    List<ReportedWait> ring = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      take("r" + i, i + ":r", EXCLUSIVE);
      ring.add(waiting("t" + i, "r" + (i + 1) % 200, EXCLUSIVE, exclusive("r" + i, i + ":r")));
    }
    DeadlockSearch search = new DeadlockSearch(server.connect("searcher", new Inbox()));
    done(search.read(ring, now, 0));
    Circle circle = search.confirmed(ring).get(0).circleFrom(ring.get(0));
    assertThat(circle.locks()).hasSize(200);
    assertThat(circle.text()).endsWith("(thread t16); and 184 more");
    server.freeze();

    done(search.read(ring, now, SECONDS.toNanos(4)));
    assertThat(search.confirmed(ring)).hasSize(1);

    ring.set(0, waiting("next", "r1", EXCLUSIVE, exclusive("r0", "0:r")));
    assertThat(search.read(ring, now, SECONDS.toNanos(4))).isNotDone();
    server.thaw();
    assertThat(search.confirmed(ring)).hasSize(1);

    done(store.evict("r7", List.of("7:r")));
    done(search.read(ring, now, SECONDS.toNanos(9)));
    assertThat(search.confirmed(ring)).isEmpty();
  }

  @Test
  void anOldReadingOfACrowdedLockConfirmsNoCircleWithANewWait() {
    take("a", "one:a", EXCLUSIVE);
    take("b", "two:b", SHARED);
    take("b", "new:b", SHARED);
    for (int i = 0; i < 2_000; i++) {
      take("a", "crowd:" + i, EXCLUSIVE);
    }
    ReportedWait two = waiting("two", "a", EXCLUSIVE, shared("b", "two:b"));
    DeadlockSearch search = new DeadlockSearch(store);
    done(
        search.read(List.of(waiting("one", "b", EXCLUSIVE, exclusive("a", "one:a")), two), now, 0));

    done(store.evict("a", List.of("one:a")));
    List<ReportedWait> later =
        List.of(
            seen("one", "b", now, now + 250, exclusive("a", "one:a")),
            seen("new", "a", now + 250, now + 250, shared("b", "new:b")));
    done(search.read(later, now + 250, MILLISECONDS.toNanos(250)));

    assertThat(search.confirmed(later)).isEmpty();
  }

  @Test
  void aLockThatCannotBeReadHidesNoOtherDeadlock() {
    take("a", "one:a", EXCLUSIVE);
    take("silent", "two:silent", EXCLUSIVE);
    List<ReportedWait> suspects =
        List.of(
            waiting("one", "a", EXCLUSIVE, exclusive("a", "one:a")),
            waiting("two", "silent", EXCLUSIVE, exclusive("silent", "two:silent")));
    DeadlockSearch search = new DeadlockSearch(server.connect("searcher", new Inbox()));
    server.freeze();
    assertThat(search.read(suspects, now, 0)).isNotDone();

    server.held("inspect").finish();
    server.held("queue").finish();

    assertThat(search.confirmed(suspects))
        .extracting(deadlock -> deadlock.chosen().id())
        .containsExactly("one");
  }

  @Test
  void aReportOfALaterFormatIsPassedOver() {
    take("a", "one:a", EXCLUSIVE);
    report(waiting("one", "a", EXCLUSIVE, exclusive("a", "one:a")));
    done(server.direct("later", new Inbox()).exchangeReports(new byte[] {2, 0}));

    assertThat(circles()).hasSize(1);
  }

  @Test
  void aReportLeavesOutTheLastWaitsThatDoNotFit() {
    Wanted wanted = new Wanted();
    List<ReportedWait> waits = new ArrayList<>();
    for (int i = 0; i < 50_000; i++) {
      wanted.add("lock" + i, EXCLUSIVE);
      waits.add(waiting("t%05d".formatted(i), "lock", EXCLUSIVE, exclusive("held", "id")));
    }

    Report.Encoded cut = new Report(wanted, waits).encode();
    byte[] encoded = cut.bytes();

    assertThat(cut.whole()).isFalse();
    assertThat(encoded.length).isLessThanOrEqualTo(WaitReports.ROOM_BYTES / 4);
    Report read = Report.merge(new WaitReports(now, List.of(encoded)));
    assertThat(read.wanted().byAnyone("lock0")).isTrue();
    assertThat(read.waits())
        .hasSizeGreaterThan(300)
        .isEqualTo(waits.subList(0, read.waits().size()));
  }

  /** Queues these writers inside a circle, and returns the circle's other two waits. */
  private List<ReportedWait> readerBehind(String... writers) {
    take("rw", "holder:rw", SHARED);
    take("b", "reader:b", EXCLUSIVE);
    for (String writer : writers) {
      take("rw", writer + ":wait", EXCLUSIVE);
    }
    take("rw", "reader:wait", SHARED);
    return new ArrayList<>(
        List.of(
            waiting("holder", "b", EXCLUSIVE, shared("rw", "holder:rw")),
            waiting("reader", "rw", SHARED, exclusive("b", "reader:b"))));
  }

  private List<String> chosenAmong(List<ReportedWait> waits) {
    DeadlockSearch search = new DeadlockSearch(store);
    done(search.read(waits, now, 0));
    return search.confirmed(waits).stream().map(deadlock -> deadlock.chosen().id()).toList();
  }

  private void take(String name, String id, int limit) {
    queued.add(id);
    done(store.acquire(request(name, id, limit, true), Store.Io.CALLER));
  }

  /** Each thread has a manager of its own. */
  private void report(ReportedWait wait) {
    byte[] report = new Report(new Wanted(), List.of(wait)).encode().bytes();
    done(server.direct(wait.id(), new Inbox()).exchangeReports(report));
  }

  private List<List<String>> circles() {
    return done(DeadlockSearch.circles(store)).stream().map(Circle::locks).toList();
  }

  private ReportedWait waiting(String thread, String lock, int limit, ReportedWait.Hold... holds) {
    return reported(thread, lock, limit, now, now, holds);
  }

  private ReportedWait seen(
      String thread, String lock, long first, long last, ReportedWait.Hold hold) {
    return reported(thread, lock, EXCLUSIVE, first, last, hold);
  }

  private ReportedWait reported(
      String thread, String lock, int limit, long first, long last, ReportedWait.Hold... holds) {
    Owner owner = new Owner("node", thread);
    String requestId = queued.contains(thread + ":wait") ? thread + ":wait" : "";
    return new ReportedWait(
        thread,
        owner,
        lock,
        limit,
        requestId,
        first,
        last,
        first,
        Long.MAX_VALUE,
        refusable.contains(thread),
        false,
        List.of(holds));
  }

  private ReportedWait.Hold exclusive(String lock, String id) {
    return new ReportedWait.Hold(lock, id, true);
  }

  private ReportedWait.Hold shared(String lock, String id) {
    return new ReportedWait.Hold(lock, id, false);
  }
}
