package io.holdfast.internal.cdi.template;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One {@code #{…}}: a parameter, followed by any number of {@code .property} and {@code [*]}. */
final class Expression {
  private static final Pattern ROOT = Pattern.compile("\\p{javaJavaIdentifierPart}+");
  private static final Pattern STEP = Pattern.compile("\\.(" + ROOT + ")|\\[\\*]");

  /**
   * @param from the path that leads here, for errors
   * @param property null for {@code [*]}
   */
  private record Step(String from, @Nullable Property property) {}

  private final String text;
  private final int parameter;
  private final Step[] steps;

  /** How many of the steps lead to the elements of the last {@code [*]}; zero if there is none. */
  private final int toElements;

  private Expression(String text, int parameter, List<Step> steps, int toElements) {
    this.text = text;
    this.parameter = parameter;
    this.steps = steps.toArray(Step[]::new);
    this.toElements = toElements;
  }

  /** Compiles the text between the braces, or throws {@code IllegalArgumentException}. */
  static Expression compile(String text, Method method, TypeRef bean) {
    Matcher matcher = ROOT.matcher(text);
    if (!matcher.lookingAt()) {
      throw malformed(text);
    }
    int parameter = position(matcher.group(), method);
    TypeRef type = bean.resolve(method.getGenericParameterTypes()[parameter]);
    List<Step> steps = new ArrayList<>();
    int toElements = 0;
    for (int at = matcher.end(); at < text.length(); at = matcher.end()) {
      if (!matcher.usePattern(STEP).region(at, text.length()).lookingAt()) {
        throw malformed(text);
      }
      String from = text.substring(0, at);
      Property property = matcher.group(1) == null ? null : Property.of(type, matcher.group(1));
      steps.add(new Step(from, property));
      if (property == null) {
        type = elementOf(type, from);
        toElements = steps.size();
      } else {
        type = property.type();
      }
    }
    Class<?> identity = Identities.within(type);
    if (identity != null) {
      throw identityOnly(text, type.raw(), identity);
    }
    return new Expression(text, parameter, steps, toElements);
  }

  /** The path of the collection whose elements this reads, as written; empty if there is none. */
  String collection() {
    return spreads() ? steps[toElements - 1].from() : "";
  }

  boolean spreads() {
    return toElements > 0;
  }

  /** Passes on each element of the last {@code [*]}, with earlier ones flattened. */
  void forEachElement(@Nullable Object[] arguments, Consumer<Object> action) {
    walk(arguments[parameter], 0, action);
  }

  /** The value's text, starting from {@code element} if this {@link #spreads()}. */
  String text(@Nullable Object[] arguments, @Nullable Object element) {
    Object value = spreads() ? element : arguments[parameter];
    for (int i = toElements; i < steps.length; i++) {
      Property property = steps[i].property();
      value = property == null ? value : property.read(present(value, i));
    }
    Object last = present(value, steps.length);
    if (last instanceof String string) {
      return string;
    }
    if (Identities.printedBy(last.getClass())) {
      throw identityOnly(text, last.getClass(), last.getClass());
    }
    return (String) present(last.toString(), steps.length);
  }

  private void walk(@Nullable Object value, int step, Consumer<Object> action) {
    Object here = present(value, step);
    if (step == toElements) {
      action.accept(here);
      return;
    }
    Property property = steps[step].property();
    if (property != null) {
      walk(property.read(here), step + 1, action);
    } else if (here instanceof Iterable<?> elements) {
      elements.forEach(element -> walk(element, step + 1, action));
    } else {
      for (int i = 0; i < Array.getLength(here); i++) {
        walk(Array.get(here, i), step + 1, action);
      }
    }
  }

  private Object present(@Nullable Object value, int step) {
    if (value == null) {
      String path = step < steps.length ? steps[step].from() : text;
      throw new IllegalArgumentException("'%s' is null in #{%s}".formatted(path, text));
    }
    return value;
  }

  private static int position(String root, Method method) {
    Parameter[] parameters = method.getParameters();
    List<String> choices = new ArrayList<>();
    for (int i = 0; i < parameters.length; i++) {
      boolean named = parameters[i].isNamePresent();
      if (root.equals(Integer.toString(i)) || (named && root.equals(parameters[i].getName()))) {
        return i;
      }
      choices.add("#{" + i + "}" + (named ? " or #{" + parameters[i].getName() + "}" : ""));
    }
    if (choices.isEmpty()) {
      throw new IllegalArgumentException(
          "there is no parameter '%s', as the method has none; use a fixed name".formatted(root));
    }
    if (!parameters[0].isNamePresent() && !Character.isDigit(root.charAt(0))) {
      throw new IllegalArgumentException(
          ("parameter '%s' cannot be found, as the class was compiled without parameter names;"
                  + " compile with -parameters (in Maven, maven.compiler.parameters=true, with"
                  + " maven-compiler-plugin 3.6.2 or later) or use a position: %s")
              .formatted(root, String.join(", ", choices)));
    }
    throw new IllegalArgumentException(
        "there is no parameter '%s'; use %s".formatted(root, String.join(", ", choices)));
  }

  private static TypeRef elementOf(TypeRef type, String path) {
    TypeRef element = type.element();
    if (element == null) {
      throw new IllegalArgumentException(
          "'%s' is a %s, which has no elements; use [*] only on an array or an Iterable"
              .formatted(path, type.raw().getTypeName()));
    }
    return element;
  }

  private static IllegalArgumentException malformed(String text) {
    return new IllegalArgumentException(
        "#{%s} is not a path; write one like #{order.id}, #{0.id} or #{items[*].sku}"
            .formatted(text));
  }

  private static IllegalArgumentException identityOnly(
      String text, Class<?> type, Class<?> culprit) {
    String what =
        type.getTypeName() + (culprit == type ? "" : " that prints a " + culprit.getTypeName());
    String remedy =
        type.isArray() || Collection.class.isAssignableFrom(type)
            ? "write #{" + text + "[*]} to lock each element"
            : "use one of its properties, or give it a toString()";
    return new IllegalArgumentException(
        "'%s' is a %s, which can only print its identity, so equal values would not share a lock; %s"
            .formatted(text, what, remedy));
  }
}
