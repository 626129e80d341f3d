package io.holdfast.internal.store;

import static io.holdfast.internal.store.Request.EXCLUSIVE;
import static io.holdfast.internal.store.Request.SHARED;
import static io.holdfast.internal.store.Requests.LEASE;
import static io.holdfast.internal.store.Requests.NAME;
import static io.holdfast.internal.store.Requests.OWNER;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A crowded lock stays right when its work is cut short, or shared with released scripts. */
class CrowdedLockTest extends CrowdedLockFixture {
  private static final int CROWD = 500;

  @Test
  void waitersFinishTheHandOffsOfAClientThatDiedDuringItsRelease() {
    reset();
    token(take("h:1", EXCLUSIVE, LEASE));
    queue("r", CROWD, SHARED);
    scripts.startRelease(new Release(NAME, "h:1", false, 0));

    Answer answer = join("r:" + (CROWD - 1), SHARED);
    while (answer instanceof Answer.Queued place && place.retryMillis() == 0) {
      answer = join("r:" + (CROWD - 1), SHARED);
    }

    token(answer);
    assertThat(scripts.takeMessages("r")).hasSize(CROWD);
  }

  @Test
  void aLeaseThatAReleasedScriptCutShortEndsOnTime() {
    reset();
    fill("a", CROWD - 2, CROWD, i -> HOUR);
    token(take("m:1", CROWD, fixed(1_000)));
    long token = token(take("m:2", CROWD, LEASE));
    scripts.useReleased(() -> true);
    assertThat(scripts.renew(NAME, "m:2", token, fixed(2_000), OWNER)).isTrue();
    scripts.useReleased(() -> false);

    pass(1_001);
    token(take("b:1", CROWD, HOUR));
    pass(1_001);
    token(take("b:2", CROWD, HOUR));
  }

  @Test
  void theIndexForgetsHoldersThatAReleasedScriptRemoved() {
    reset();
    token(take("long:1", SHARED, HOUR));
    fill("a", 90, SHARED, i -> fixed(1_000 + i));
    scripts.useReleased(() -> true);
    ids("a", 0, 90).forEach(this::release);
    scripts.useReleased(() -> false);
    pass(2_000);

    token(take("b:1", SHARED, HOUR));

    assertThat(redis.hkeys(NAME)).noneMatch(field -> field.contains(":a:"));
  }

  /** Every waiter of the second page leaves before the third is read. */
  @Test
  void anInspectionCountsNoWaiterTwiceWhenItsPlaceIsLost() {
    reset();
    token(take("h:1", EXCLUSIVE, LEASE));
    queue("w", 2_000, EXCLUSIVE);
    AtomicInteger page = new AtomicInteger();

    Snapshot seen =
        scripts.inspect(
            NAME,
            () -> {
              if (page.incrementAndGet() == 2) {
                ids("w", 400, 999).forEach(this::release);
                queue("late", 10, EXCLUSIVE);
              }
            });

    assertThat(page).hasValueGreaterThan(2);
    assertThat(seen.waiters()).isEqualTo(2_000);
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 990})
  void anInspectionMissesNoHolderAndExceedsNoPermitsWhileOthersComeAndGo(int firstToLeave) {
    reset();
    fill("a", 2_000, 2_000, i -> HOUR);
    AtomicInteger page = new AtomicInteger();

    Snapshot seen =
        scripts.inspect(
            NAME,
            () -> {
              if (page.incrementAndGet() == 2) {
                pass(1);
                ids("a", firstToLeave, 1_000).forEach(this::release);
                fill("late", 1_000 - firstToLeave, 2_000, i -> HOUR);
              }
            });

    assertThat(page).hasValueGreaterThan(2);
    assertThat(seen.holdings().stream().map(Snapshot.Holding::id).toList())
        .isEqualTo(ids("a", 0, 2_000));
  }
}
