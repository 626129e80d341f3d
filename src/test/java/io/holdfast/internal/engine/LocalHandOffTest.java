package io.holdfast.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testing.ChildJvm;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("Lincheck's threads spin, and it reports a starved run as a hang")
class LocalHandOffTest {
  /** In a JVM of its own, because Lincheck rewrites every class that is loaded. */
  @Test
  void aCounterUnderTheLockIsLinearizable() throws InterruptedException {
    try (ChildJvm lincheck = ChildJvm.start(LockedCounter.class)) {
      assertThat(lincheck.readLine(Duration.ofMinutes(2))).isEqualTo("passed");
    }
  }
}
