package io.holdfast.internal.cdi.template;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the types that print an identity, and so would give each caller a lock of its own. */
final class Identities {
  /** The JDK's forms of these print what they contain. */
  private static final List<Class<?>> CONTAINERS =
      List.of(Optional.class, Collection.class, Map.class, Map.Entry.class);

  private static final ClassValue<Boolean> PRINTED =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return toStrings(type).anyMatch(method -> method.getDeclaringClass() == Object.class);
        }
      };

  private Identities() {}

  static boolean printedBy(Class<?> type) {
    return PRINTED.get(type);
  }

  /** The declared type itself, or one that it prints, if that is sure to print its identity. */
  static @Nullable Class<?> within(TypeRef type) {
    return within(type, new HashSet<>());
  }

  private static @Nullable Class<?> within(TypeRef type, Set<Class<?>> records) {
    Class<?> raw = type.raw();
    // What is declared as Object or as an abstract type may turn out to print well.
    boolean open =
        raw == Object.class || (Modifier.isAbstract(raw.getModifiers()) && !raw.isArray());
    if (!open && printedBy(raw)) {
      return raw;
    }
    if (raw.isRecord() && !records.add(raw)) {
      return null; // It may contain itself.
    }
    for (TypeRef part : printedParts(type)) {
      Class<?> found = within(part, records);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  private static List<TypeRef> printedParts(TypeRef type) {
    Class<?> raw = type.raw();
    List<TypeRef> parts = new ArrayList<>();
    // The compiler makes a record's generated toString() final, as people seldom do theirs.
    if (raw.isRecord() && toStrings(raw).anyMatch(m -> Modifier.isFinal(m.getModifiers()))) {
      for (RecordComponent component : raw.getRecordComponents()) {
        parts.add(type.resolve(component.getGenericType()));
      }
    } else if (raw.getName().startsWith("java.")
        && CONTAINERS.stream().anyMatch(container -> container.isAssignableFrom(raw))) {
      Arrays.stream(raw.getTypeParameters()).map(type::resolve).forEach(parts::add);
    }
    return parts;
  }

  private static Stream<Method> toStrings(Class<?> type) {
    return Arrays.stream(type.getMethods())
        .filter(method -> method.getName().equals("toString") && method.getParameterCount() == 0);
  }
}
