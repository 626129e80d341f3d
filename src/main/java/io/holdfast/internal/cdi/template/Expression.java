package io.holdfast.internal.cdi.template;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/** One {@code #{…}}: a parameter, followed by any number of {@code .property} and {@code [*]}. */
final class Expression {
  private static final Pattern ROOT = Pattern.compile("\\p{javaJavaIdentifierPart}+");
  private static final Pattern STEP = Pattern.compile("\\.(" + ROOT + ")|\\[\\*]");
  private static final String TO_STRING = "toString";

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

  /** The name of the path's last property; empty if it has none. */
  private final String ending;

  private final Stability stability;

  private Expression(
      String text,
      int parameter,
      List<Step> steps,
      int toElements,
      String ending,
      Stability stability) {
    this.text = text;
    this.parameter = parameter;
    this.steps = steps.toArray(Step[]::new);
    this.toElements = toElements;
    this.ending = ending;
    this.stability = stability;
  }

  /**
   * Compiles the text between the braces, or throws {@code IllegalArgumentException}.
   *
   * @param warnings is told at most once, now or during a call
   */
  static Expression compile(String text, Method method, TypeRef bean, Consumer<String> warnings) {
    Matcher matcher = ROOT.matcher(text);
    if (!matcher.lookingAt()) {
      throw malformed(text);
    }
    int parameter = position(matcher.group(), method);
    TypePart value =
        new TypePart(matcher.group(), bean.resolve(method.getGenericParameterTypes()[parameter]));
    Stability stability = new Stability(text, warnings);
    List<Step> steps = new ArrayList<>();
    int toElements = 0;
    String ending = "";
    for (int at = matcher.end(); at < text.length(); at = matcher.end()) {
      if (!matcher.usePattern(STEP).region(at, text.length()).lookingAt()) {
        throw malformed(text);
      }
      String name = matcher.group(1);
      ending = name == null ? "" : name;
      if (ending.equals(TO_STRING) && matcher.end() == text.length()) {
        break; // Every value ends so, and the checks need the value rather than its text.
      }
      Property property = name == null ? null : Property.of(value.type(), name);
      TypeRef next = property == null ? elementOf(value.type(), value.path()) : property.type();
      stability.checkStep(value, name == null ? matcher.group() : name);
      steps.add(new Step(value.path(), property));
      if (property == null) {
        toElements = steps.size();
      }
      value = new TypePart(text.substring(0, matcher.end()), next);
    }
    Class<?> identity = ending.equals(TO_STRING) ? null : Identities.within(value);
    if (identity != null) {
      throw identityOnly(text, value.type().raw(), identity.getTypeName());
    }
    stability.checkType(value);
    return new Expression(text, parameter, steps, toElements, ending, stability);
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
    Object owner = null;
    for (int i = toElements; i < steps.length; i++) {
      Property property = steps[i].property();
      owner = present(value, i);
      value = property == null ? owner : property.read(owner);
    }
    Object last = present(value, steps.length);
    if (last instanceof String string) {
      return string;
    }
    if (owner != null && ending.equals("hashCode")) {
      if (last.equals(System.identityHashCode(owner))) {
        throw new IllegalArgumentException(
            "'%s' is the identity of a %s, so equal values would not share a lock; use another property"
                .formatted(text, owner.getClass().getTypeName()));
      }
      stability.checkHashOf(owner);
    }
    return print(last);
  }

  private String print(Object value) {
    Class<?> type = value.getClass();
    if (Identities.printedBy(type) && !ending.equals(TO_STRING)) {
      throw identityOnly(text, type, type.getTypeName());
    }
    String printed = (String) present(value.toString(), steps.length);
    PrintedIdentity identity = PrintedIdentity.in(value, printed);
    if (identity == null) {
      stability.checkValue(value, printed);
    } else if (identity.certain()) {
      throw identityOnly(text, type, identity.typeName());
    } else {
      stability.warnOfHash(identity.typeName());
    }
    return printed;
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

  /** The position of the parameter that has this name or position; -1 if there is none. */
  static int indexOf(String root, Method method) {
    Parameter[] parameters = method.getParameters();
    for (int i = 0; i < parameters.length; i++) {
      boolean named = parameters[i].isNamePresent();
      if (root.equals(Integer.toString(i)) || (named && root.equals(parameters[i].getName()))) {
        return i;
      }
    }
    return -1;
  }

  private static int position(String root, Method method) {
    int position = indexOf(root, method);
    if (position >= 0) {
      return position;
    }
    Parameter[] parameters = method.getParameters();
    List<String> choices = new ArrayList<>();
    for (int i = 0; i < parameters.length; i++) {
      boolean named = parameters[i].isNamePresent();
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

  private static IllegalArgumentException identityOnly(String text, Class<?> type, String culprit) {
    String what =
        type.getTypeName()
            + (culprit.equals(type.getTypeName()) ? "" : " that prints a " + culprit);
    String remedy =
        type.isArray() || Collection.class.isAssignableFrom(type)
            ? "write #{" + text + "[*]} to lock each element"
            : BaseStream.class.isAssignableFrom(type) || Iterator.class.isAssignableFrom(type)
                ? "pass a List, and write #{" + text + "[*]} to lock each element"
                : "use one of its properties, or give it a toString()";
    return new IllegalArgumentException(
        "'%s' is a %s, which can only print its identity, so equal values would not share a lock; %s"
            .formatted(text, what, remedy));
  }
}
