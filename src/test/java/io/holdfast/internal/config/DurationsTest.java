package io.holdfast.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {

  @ParameterizedTest
  @CsvSource({
    "500ms, PT0.5S",
    "30s, PT30S",
    "2 min, PT2M",
    "1m, PT1M",
    "1h, PT1H",
    "2 days, PT48H",
    "PT30S, PT30S",
    "pt1m30s, PT90S",
    "P1D, PT24H",
    "1.5s, PT1.5S",
    "1m30s, PT90S",
    "1 h 5 min, PT65M",
    "10 Seconds, PT10S",
    "250 MILLIS, PT0.25S",
    "0, PT0S",
    "0s, PT0S"
  })
  void readsWhatPeopleWrite(String text, Duration expected) {
    assertThat(Durations.parse(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {" 30S ", "30s\r\n", "\t30 s", "30\u00a0s\u00a0", "\"30s\"", "'30s'"})
  void ignoresCaseSpacesAndQuotes(String text) {
    assertThat(Durations.parse(text)).isEqualTo(Duration.ofSeconds(30));
  }

  @Test
  void refusesABareNumberAndOffersUnits() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Durations.parse("30"))
        .withMessage("'30' is ambiguous without a unit; write 30ms or 30s");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "s", "soon", "1,5s", "1m30", "3 weeks", "1e3s", "PT", "forever"})
  void refusesOtherTextWithExamples(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Durations.parse(text))
        .withMessageContaining("is not a duration; write it like 500ms");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-1", "-5s", "-PT5S", "PT-5S"})
  void refusesNegativeDurations(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Durations.parse(text))
        .withMessageContaining("negative");
  }

  @ParameterizedTest
  @ValueSource(strings = {" Forever ", "99999999999999999999999h", "P999999999D"})
  void aHugeWaitIsForeverRatherThanAnOverflow(String text) {
    assertThat(Durations.parseWait(text).toNanos()).isEqualTo(Long.MAX_VALUE);
  }

  @ParameterizedTest
  @CsvSource({
    "PT0S, 0 ms",
    "PT-1S, 0 ms",
    "PT0.2S, 200 ms",
    "PT1.59S, 1.5 s",
    "PT10S, 10 s",
    "PT2M, 2 min",
    "PT125S, 2 min 5 s",
    "PT3H20M9S, 3 h 20 min",
    "P999999999D, forever"
  })
  void printsTheLargestUnits(Duration duration, String expected) {
    assertThat(Durations.format(duration)).isEqualTo(expected);
  }
}
