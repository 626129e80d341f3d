package io.holdfast.internal.engine;

import static io.holdfast.internal.engine.Rig.NAME;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Leadership;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

/** How long a leader pauses before it stands again, on a manual clock. */
class ElectionPausesTest {
  private final Rig rig = new Rig(1);
  private final List<Long> pauses = new ArrayList<>();
  private long lastEnd = rig.clock.millis();

  /** Runs a task, which is given the number of its run, that many times. */
  private void run(int times, IntConsumer task) {
    Leadership leadership =
        rig.open()
            .lead(
                NAME,
                ofHours(1),
                hold -> {
                  pauses.add((rig.clock.millis() - lastEnd) / 1_000);
                  try {
                    task.accept(pauses.size());
                  } finally {
                    lastEnd = rig.clock.millis();
                  }
                });
    for (int second = 0; second < 300 && pauses.size() < times; second++) {
      rig.clock.pass(1_000);
    }
    leadership.close();
    rig.assertNothingIsLeft();
  }

  @Test
  void thePauseDoublesWhileTheTaskFailsAndIsASecondOnceItReturns() {
    run(
        11,
        number -> {
          if (number != 8) {
            throw new AssertionError("failure " + number);
          }
        });

    assertThat(pauses).containsExactly(0L, 1L, 2L, 4L, 8L, 16L, 30L, 30L, 1L, 1L, 2L);
  }

  @Test
  void aFailureAfterALongRunCountsAsTheFirst() {
    run(
        6,
        number -> {
          rig.clock.skipMicros(number == 4 ? 31_000_000 : 0);
          throw new IllegalStateException("failure " + number);
        });

    assertThat(pauses).containsExactly(0L, 1L, 2L, 4L, 1L, 2L);
  }
}
