package io.holdfast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.holdfast.testing.Port;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The suite {@code jedis} runs this by name, with a Jedis that is too old on the class path. */
class UnfitJedisCheck {
  @Test
  void theVersionIsNamedAtTheStartAndNoThreadIsLeft() {
    try (Port port = Port.reserve()) {
      Map<String, String> settings =
          Map.of("holdfast.url", "redis://" + Port.HOST + ":" + port.number());

      assertThatIllegalStateException()
          .isThrownBy(() -> LockManager.create(settings))
          .withMessageContainingAll("version " + System.getProperty("jedis.version"), "5.2 to 8");
    }
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().startsWith("holdfast"));
  }
}
