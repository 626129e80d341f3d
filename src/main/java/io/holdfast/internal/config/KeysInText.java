package io.holdfast.internal.config;

import java.util.Arrays;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Makes a message that names the default manager's keys name those of another. */
final class KeysInText {
  /** Not a part of a host's name, a URL or a path. */
  private static final Pattern WORD =
      Pattern.compile("(?<![\\w./@-])holdfast(?:\\.[a-z][\\w-]*+){1,2}+(?!\\.\\w|:\\d)");

  private static final Map<String, Key> KEYS =
      Arrays.stream(Key.values()).collect(Collectors.toMap(Key::toString, key -> key));

  private KeysInText() {}

  static String rename(String text, String manager) {
    return WORD.matcher(text)
        .replaceAll(
            word -> {
              Key key = KEYS.get(word.group());
              return key == null ? word.group() : key.of(manager);
            });
  }
}
