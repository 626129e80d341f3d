package io.holdfast.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class SpinTest {
  private final Spin spin = new Spin();

  @Test
  void spinsOnlyAfterAShortWait() {
    assertThat(spins()).isFalse();
    spin.waited(500_000);
    assertThat(spins()).isTrue();
    spin.waited(2_000_000);
    assertThat(spins()).isFalse();
  }

  @Test
  void takesOneCallerAtATimeAndGivesUpOnAWaitThatLasts() {
    spin.waited(0);
    spin.until(
        () -> {
          assertThat(spins()).isFalse();
          return false;
        },
        Long.MAX_VALUE);
    assertThat(spins()).isTrue();
  }

  private boolean spins() {
    AtomicBoolean asked = new AtomicBoolean();
    spin.until(() -> asked.getAndSet(true), Long.MAX_VALUE);
    return asked.get();
  }
}
