package io.holdfast.internal.cdi.template;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Fills in {@code ${key}} and {@code ${key:default}}, and finds each {@code #{…}}. What
 * configuration supplies is literal text: it is never scanned again.
 */
public final class ConfigText {
  /** For a build, which cannot know the configuration that the application will run with. */
  public static final ConfigText UNKNOWN = new ConfigText(key -> Optional.of("?"));

  /** Literal text, or what stood between the braces of a {@code #{…}}. */
  record Piece(String text, boolean expression) {}

  private final Function<String, Optional<String>> config;

  public ConfigText(Function<String, Optional<String>> config) {
    this.config = config;
  }

  /** The text with its placeholders filled in, for a member that cannot read arguments. */
  public String expand(String text) {
    StringBuilder expanded = new StringBuilder();
    for (Piece piece : split(text, true)) {
      if (piece.expression()) {
        throw new IllegalArgumentException(
            "only the names of @Locked can read arguments; use fixed text or ${key} for #{%s}"
                .formatted(piece.text()));
      }
      expanded.append(piece.text());
    }
    return expanded.toString();
  }

  /**
   * @param placeholders false for text that configuration supplied, and so has already expanded
   */
  List<Piece> split(String text, boolean placeholders) {
    List<Piece> pieces = new ArrayList<>();
    int literal = 0;
    int at = 0;
    while (at < text.length()) {
      boolean expression = text.startsWith("#{", at);
      if (!expression && !(placeholders && text.startsWith("${", at))) {
        at++;
        continue;
      }
      int close = closingBrace(text, at);
      String inside = text.substring(at + 2, close);
      pieces.add(new Piece(text.substring(literal, at), false));
      pieces.addAll(expression ? List.of(new Piece(inside.strip(), true)) : lookUp(inside));
      at = close + 1;
      literal = at;
    }
    pieces.add(new Piece(text.substring(literal), false));
    pieces.removeIf(piece -> !piece.expression() && piece.text().isEmpty());
    return pieces;
  }

  private List<Piece> lookUp(String placeholder) {
    int colon = placeholder.indexOf(':');
    String key = (colon < 0 ? placeholder : placeholder.substring(0, colon)).strip();
    if (key.isEmpty()) {
      throw new IllegalArgumentException(
          "a placeholder has no key; write ${key} or ${key:default}");
    }
    Optional<String> value = config.apply(key).map(String::strip).filter(text -> !text.isEmpty());
    if (value.isPresent()) {
      return List.of(new Piece(value.get(), false));
    }
    if (colon < 0) {
      throw new IllegalArgumentException(
          "the setting '%s' has no value; set it, or write ${%s:default}".formatted(key, key));
    }
    return split(placeholder.substring(colon + 1), true);
  }

  private static int closingBrace(String text, int start) {
    int depth = 0;
    for (int i = start + 1; i < text.length(); i++) {
      if (text.charAt(i) == '{') {
        depth++;
      } else if (text.charAt(i) == '}' && --depth == 0) {
        return i;
      }
    }
    throw new IllegalArgumentException(
        "'%s' is not closed; add the missing }".formatted(text.substring(start)));
  }
}
