package io.holdfast.internal.cli;

import java.util.Map;
import java.util.stream.Stream;

/**
 * Expands {@code ${name}} and {@code ${name:default}} in one value, as MicroProfile Config does: a
 * name is an environment variable or another property.
 */
final class References {
  /** These two end a circle of references, and a value that doubles with each. */
  private static final int MOST_REFERENCES = 100;

  private static final int LONGEST_VALUE = 16_384;

  private final Map<String, String> properties;
  private int references;

  References(Map<String, String> properties) {
    this.properties = properties;
  }

  /** Throws {@link IllegalArgumentException} with words that can follow the value's key. */
  String expand(String value) {
    if (value.length() > LONGEST_VALUE) {
      throw new IllegalArgumentException("is longer than " + LONGEST_VALUE + " characters");
    }
    StringBuilder result = new StringBuilder();
    for (int i = 0; i < value.length(); i++) {
      if (value.startsWith("\\$", i)) {
        result.append(value.charAt(++i));
      } else if (value.startsWith("${", i)) {
        int end = find('}', value, i + 2);
        if (end < 0) {
          throw new IllegalArgumentException("has a ${ with no }; write \\\\$ for a $");
        }
        result.append(resolve(value.substring(i + 2, end)));
        i = end;
      } else {
        result.append(value.charAt(i));
      }
    }
    return result.toString();
  }

  private String resolve(String reference) {
    if (++references > MOST_REFERENCES) {
      throw new IllegalArgumentException(
          "refers to itself, or has more than " + MOST_REFERENCES + " ${...} references");
    }
    int colon = find(':', reference, 0);
    String name = expand(colon < 0 ? reference : reference.substring(0, colon));
    String value = lookUp(name);
    if (!value.isEmpty()) {
      return value;
    }
    if (colon < 0) {
      // Anything else is more likely a piece of a password than a name.
      boolean plain = name.matches("[A-Z][A-Z\\d_]*|[a-z][\\w-]*(\\.[\\w-]+)+");
      throw new IllegalArgumentException(
          "refers to %s, which is not set here. Set that variable, or pass the value with --set"
              .formatted(plain ? "${" + name + "}" : "a ${...}"));
    }
    return expand(reference.substring(colon + 1));
  }

  private String lookUp(String name) {
    return Stream.of(name, name.replaceAll("\\W", "_"), SettingKeys.variable(name))
        .flatMap(variable -> Stream.ofNullable(System.getenv(variable)))
        .findFirst()
        .orElseGet(() -> expand(properties.getOrDefault(name, "")));
  }

  /** The first such character that is not inside a nested reference, or -1. */
  private static int find(char wanted, String text, int from) {
    int depth = 0;
    for (int i = from; i < text.length(); i++) {
      if (depth == 0 && text.charAt(i) == wanted) {
        return i;
      } else if (text.startsWith("${", i)) {
        depth++;
      } else if (text.charAt(i) == '}') {
        depth--;
      }
    }
    return -1;
  }
}
