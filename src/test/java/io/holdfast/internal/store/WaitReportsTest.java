package io.holdfast.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.store.memory.SimulatedServer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What deadlock detection stores and reads, in the scripts and in memory alike. */
class WaitReportsTest extends CrowdedLockFixture {
  private static final byte[] NONE = {};

  @Test
  void theScriptKeepsWhatMemoryKeepsWithinItsRoomAndLife() {
    ManualClock clock = new ManualClock();
    Scripts lua = new Scripts(redis, clock::micros);
    SimulatedServer memory = new SimulatedServer(clock, 0);
    Random random = new Random(1);
    int leftOut = 0;
    for (int i = 0; i < 500; i++) {
      String client = "client" + random.nextInt(10);
      byte[] report = new byte[random.nextInt(5) == 0 ? 0 : random.nextInt(100_000)];
      random.nextBytes(report);
      clock.skipMicros(1_000L * (random.nextInt(10) == 0 ? random.nextInt(2_500) : 50));

      WaitReports actual = lua.exchangeReports(client, report);

      WaitReports expected = memory.direct(client, new Inbox()).exchangeReports(report).join();
      assertThat(actual.now()).isEqualTo(expected.now());
      assertThat(actual.reports()).containsExactlyInAnyOrderElementsOf(expected.reports());
      assertThat(actual.reports().stream().mapToInt(kept -> kept.length).sum())
          .isLessThan(WaitReports.ROOM_BYTES);
      assertThat(lua.ttl()).isNotEqualTo(-1).isLessThanOrEqualTo(WaitReports.LIFE_MILLIS);
      leftOut +=
          report.length > 0
                  && actual.reports().stream().noneMatch(kept -> Arrays.equals(kept, report))
              ? 1
              : 0;
    }
    assertThat(leftOut).isPositive();
  }

  @Test
  void aReportLastsItsLifeAndNoLongerAndTheLastOneTakesTheKeyWithIt() {
    reset();
    scripts.exchangeReports("dead", new byte[] {1});
    pass(WaitReports.LIFE_MILLIS);
    assertThat(scripts.exchangeReports("alive", new byte[] {2}).reports()).hasSize(2);
    pass(1);
    assertThat(scripts.exchangeReports("reader", NONE).reports()).containsExactly(new byte[] {2});

    assertThat(scripts.exchangeReports("alive", NONE).reports()).isEmpty();

    assertThat(scripts.ttl()).isEqualTo(-2);
  }

  @Test
  void aReportFromBeforeTheClockWentBackIsDropped() {
    reset();
    scripts.exchangeReports("dead", new byte[] {1});
    pass(-60_000);

    assertThat(scripts.exchangeReports("reader", NONE).reports()).isEmpty();
  }

  @Test
  void theNumberOfReportsIsBoundedHoweverSmallTheyAre() {
    reset();
    for (int i = 0; i < 300; i++) {
      scripts.exchangeReports("client" + i, new byte[] {1});
    }

    assertThat(redis.hlen("reports"))
        .isEqualTo(WaitReports.ROOM_BYTES / (WaitReports.OVERHEAD_BYTES + 1));
  }

  @Test
  void aLongQueueIsReadInPagesAndInOrderWhileItChanges() {
    reset();
    take("holder:0", Request.EXCLUSIVE, HOUR);
    queue("w", 1_200, Request.EXCLUSIVE);
    AtomicInteger pages = new AtomicInteger();

    List<QueuedWaiter> seen =
        scripts.queue(
            Requests.NAME,
            () -> {
              // The place at which the next page would have gone on.
              release("w:" + (500 * pages.incrementAndGet() - 1));
              join("late:" + pages, Request.SHARED);
            });

    assertThat(pages).hasValue(2);
    assertThat(seen).extracting(QueuedWaiter::id).isEqualTo(ids("w", 0, 1_200));
  }
}
