package io.holdfast.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class SettingsPageTest {
  /** A key, and its default where that is a literal rather than a description. */
  private static final Pattern ROW =
      Pattern.compile("(?m)^\\| `(holdfast\\.[^`]+)` \\| (?:`([^`]+)` \\|)?");

  @Test
  void theTableHasEveryKeyWithItsDefaultAndNoOther() throws IOException {
    List<String> documented =
        ROW.matcher(Files.readString(Path.of("docs/settings.md")))
            .results()
            .map(row -> row.group(1) + "=" + Objects.toString(row.group(2), ""))
            .toList();

    assertThat(documented)
        .containsExactlyInAnyOrderElementsOf(
            Arrays.stream(Key.values()).map(key -> key + "=" + key.defaultText()).toList());
  }
}
