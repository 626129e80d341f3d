package io.holdfast.internal.redis.scripts;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest {
  @ParameterizedTest
  @ValueSource(strings = {"holdfast:", "", "open{", "{}", "{}{a}", "}{"})
  void eachSlotsCounterHasTheSmallestNumberThatFits(String prefix) {
    Map<Integer, String> smallest = new HashMap<>();
    for (int n = 0; smallest.size() < Keys.SLOTS; n++) {
      String key = prefix + "ÿtoken:" + n;
      smallest.putIfAbsent(Keys.slot(key.getBytes(ISO_8859_1)), key);
    }

    Keys keys = new Keys(prefix);
    Map<Integer, String> actual = new HashMap<>();
    smallest.keySet().forEach(s -> actual.put(s, new String(keys.counter(s), ISO_8859_1)));

    assertThat(actual).isEqualTo(smallest);
  }

  @Test
  void aPrefixWithAHashTagHasOneCounter() {
    Keys keys = new Keys("x{app}:");

    byte[] counter = keys.counter(Keys.slot(keys.lock("{other}")));

    assertThat(new String(counter, ISO_8859_1)).isEqualTo("x{app}:ÿtoken:0");
  }

  @Test
  void aCounterIsNoLocksKey() {
    Keys keys = new Keys("é:");

    assertThat(keys.name(keys.counter(7))).isNull();
    assertThat(keys.name(keys.lock("ÿtoken:7"))).isEqualTo("ÿtoken:7");
  }
}
