package io.holdfast.internal.cdi.template;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.BaseStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the types that print an identity, and so would give each caller a lock of its own. */
final class Identities {
  private static final ClassValue<Boolean> PRINTED = inheriting("toString");
  private static final ClassValue<Boolean> HASHED = inheriting("hashCode");

  private Identities() {}

  private static ClassValue<Boolean> inheriting(String method) {
    return new ClassValue<>() {
      @Override
      protected Boolean computeValue(Class<?> type) {
        return inheritsFromObject(type, method);
      }
    };
  }

  /** Whether the class has no {@code toString()} but that of {@code Object}. */
  static boolean printedBy(Class<?> type) {
    return PRINTED.get(type);
  }

  /** Whether the class has no {@code hashCode()} but that of {@code Object}. */
  static boolean hashedBy(Class<?> type) {
    return HASHED.get(type);
  }

  /** The declared type itself, or one that it prints, if that is sure to print its identity. */
  static @Nullable Class<?> within(TypePart value) {
    for (TypePart part : value.all()) {
      if (printedByEveryInstanceOf(part.type().raw())) {
        return part.type().raw();
      }
    }
    return withoutToString(value, new HashSet<>());
  }

  private static boolean printedByEveryInstanceOf(Class<?> type) {
    return Modifier.isFinal(type.getModifiers())
        ? printedBy(type) && hashedBy(type)
        : BaseStream.class.isAssignableFrom(type) && type.getName().startsWith("java.");
  }

  /**
   * Also refuses a class that a subclass, or its own hashCode(), could make good. That would stop
   * applications that work if it reached further, so deeper values are left to the call.
   */
  private static @Nullable Class<?> withoutToString(TypePart value, Set<Class<?>> records) {
    Class<?> raw = value.type().raw();
    // What is declared as Object or as an abstract type may turn out to print well.
    boolean open =
        raw == Object.class || (Modifier.isAbstract(raw.getModifiers()) && !raw.isArray());
    if (!open && printedBy(raw)) {
      return raw;
    }
    if (raw == AtomicReference.class || (raw.isRecord() && !records.add(raw))) {
      return null;
    }
    for (TypePart part : value.parts()) {
      Class<?> found = withoutToString(part, records);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  private static boolean inheritsFromObject(Class<?> type, String name) {
    return methods(type, name).anyMatch(method -> method.getDeclaringClass() == Object.class);
  }

  /** The public methods of that name that take no arguments. */
  static Stream<Method> methods(Class<?> type, String name) {
    try {
      return Arrays.stream(type.getMethods())
          .filter(method -> method.getName().equals(name) && method.getParameterCount() == 0);
    } catch (LinkageError e) {
      return Stream.empty(); // A method names an absent library, which need not stop the call.
    }
  }
}
