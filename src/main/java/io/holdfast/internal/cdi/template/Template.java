package io.holdfast.internal.cdi.template;

import io.holdfast.internal.engine.Names;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One name template, compiled against the method whose arguments it reads. */
public final class Template {
  private interface Part {
    String text(@Nullable Object[] arguments, @Nullable Object element);
  }

  private final Part[] parts;

  /** Supplies the elements if there is a {@code [*]}; all of them read the same collection. */
  private final @Nullable Expression spread;

  private Template(List<Part> parts, @Nullable Expression spread) {
    this.parts = parts.toArray(Part[]::new);
    this.spread = spread;
  }

  /** The template that always gives this name. */
  public static Template fixed(String name) {
    Names.check(name);
    return new Template(List.of((arguments, element) -> name), null);
  }

  /**
   * Compiles a template, or reports each thing wrong with it.
   *
   * @param config fills in placeholders; null for text that came from configuration itself
   * @param warnings is told of values that may print differently, now or during a call
   */
  public static Optional<Template> compile(
      String text,
      @Nullable ConfigText config,
      Method method,
      TypeRef bean,
      Consumer<String> problems,
      Consumer<String> warnings) {
    try {
      List<ConfigText.Piece> pieces =
          config == null ? ConfigText.UNKNOWN.split(text, false) : config.split(text, true);
      if (pieces.stream().anyMatch(ConfigText.Piece::expression)) {
        return compile(pieces, method, bean, problems, warnings);
      }
      return Optional.of(fixed(String.join("", pieces.stream().map(p -> p.text()).toList())));
    } catch (IllegalArgumentException e) {
      problems.accept(String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }

  private static Optional<Template> compile(
      List<ConfigText.Piece> pieces,
      Method method,
      TypeRef bean,
      Consumer<String> problems,
      Consumer<String> warnings) {
    List<Part> parts = new ArrayList<>();
    Expression spread = null;
    for (ConfigText.Piece piece : pieces) {
      String text = piece.text();
      if (!piece.expression()) {
        parts.add((arguments, element) -> text);
        continue;
      }
      try {
        Expression expression = Expression.compile(text, method, bean, warnings);
        if (expression.spreads()) {
          requireOneCollection(spread, expression);
          spread = expression;
        }
        parts.add(expression::text);
      } catch (IllegalArgumentException e) {
        problems.accept(String.valueOf(e.getMessage()));
      }
    }
    return parts.size() < pieces.size()
        ? Optional.empty()
        : Optional.of(new Template(parts, spread));
  }

  private static void requireOneCollection(@Nullable Expression first, Expression next) {
    if (first != null && !first.collection().equals(next.collection())) {
      throw new IllegalArgumentException(
          "one name cannot follow the elements of both '%s' and '%s'; use a template for each"
              .formatted(first.collection(), next.collection()));
    }
  }

  /** Whether it gives one name per element, rather than exactly one. */
  public boolean spreads() {
    return spread != null;
  }

  /** The name, for a template that does not {@linkplain #spreads() spread}. */
  public String name(@Nullable Object[] arguments) {
    return name(arguments, null);
  }

  public void forEachName(@Nullable Object[] arguments, Consumer<String> action) {
    if (spread == null) {
      action.accept(name(arguments));
    } else {
      spread.forEachElement(arguments, element -> action.accept(name(arguments, element)));
    }
  }

  private String name(@Nullable Object[] arguments, @Nullable Object element) {
    String name = parts[0].text(arguments, element);
    for (int i = 1; i < parts.length; i++) {
      name = name.concat(parts[i].text(arguments, element));
    }
    return name;
  }
}
