package io.holdfast.internal.cdi.template;

import java.lang.reflect.Field;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Warns, once for an expression, that equal values may print differently. It cannot refuse or mend
 * them: the name may work where it is deployed, and running nodes lock it.
 */
final class Stability {
  private static final ClassValue<Boolean> PLAIN =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return Enum.class.isAssignableFrom(type)
              || type.getName()
                  .matches(
                      "java\\.(time\\.\\w+|util\\.UUID|math\\.BigInteger"
                          + "|lang\\.(String|Long|Integer|Short|Byte|Character|Boolean))");
        }
      };

  private static final ClassValue<Boolean> GENERATED_TEXT =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return TypePart.hasGeneratedText(type);
        }
      };

  private final String expression;
  private final Consumer<String> warnings;
  private final AtomicBoolean warned = new AtomicBoolean();

  /** Whether the path's last step made the value stable. Set only while compiling. */
  private boolean settled;

  Stability(String expression, Consumer<String> warnings) {
    this.expression = expression;
    this.warnings = warnings;
  }

  /** Checks the next step of the path: a property's name, or {@code [*]}. */
  void checkStep(TypePart owner, String step) {
    Unstable unstable = settled ? null : Unstable.read(owner.type().raw(), step);
    if (unstable != null) {
      warn(owner.type().raw(), unstable, owner.path());
    }
    settled = Unstable.settles(owner.type().raw(), step);
  }

  /** Checks the declared type at the end of the path. */
  void checkType(TypePart value) {
    List<TypePart> parts = value.all();
    // In this order, as the stable form for a set's elements mends the set's order too.
    for (Unstable unstable : Unstable.ALL) {
      for (TypePart part : parts.subList(settled ? 1 : 0, parts.size())) {
        if (unstable.equals(Unstable.printed(part.type().raw()))) {
          warn(part.type().raw(), unstable, part.path());
          return;
        }
      }
    }
  }

  /** Checks a call's value, for what its declared type does not show. */
  void checkValue(Object value, String text) {
    if (PLAIN.get(value.getClass()) || warned.get()) {
      return;
    }
    Contents contents = new Contents(value, (field, content) -> prints(text, field, content));
    if (settled) {
      contents.next();
    }
    for (Object part = contents.next(); part != null; part = contents.next()) {
      Class<?> type = part.getClass();
      Unstable unstable = Unstable.printed(type);
      if (unstable != null && (isContainer(part) || text.contains(part.toString()))) {
        warn(type, unstable, null);
        return;
      }
      if (Identities.printedBy(type) && text.contains(type.getName() + "@")) {
        warnOfHash(type.getName());
        return;
      }
    }
  }

  /** Warns if the hash code is built from an identity, as that of a record with an enum is. */
  void checkHashOf(Object value) {
    if (value instanceof String || warned.get()) {
      return;
    }
    Contents contents =
        new Contents(value, (field, content) -> field.getDeclaringClass().isRecord());
    for (Object part = contents.next(); part != null; part = contents.next()) {
      if (part instanceof Enum || Identities.hashedBy(part.getClass())) {
        warn(
            "a %s, whose hashCode() varies by JVM".formatted(part.getClass().getTypeName()),
            "use the value itself, or its properties");
        return;
      }
    }
  }

  void warnOfHash(String typeName) {
    warn(
        "a %s without a toString(), whose text depends on a hashCode() that may vary by JVM"
            .formatted(typeName),
        "use one of its properties, or give it a toString()");
  }

  /** Whether the text seems to show the field, as an IDE's or Lombok's toString() would. */
  private static boolean prints(String text, Field field, Object content) {
    if (PLAIN.get(content.getClass())) {
      return false;
    }
    // A date's text is distinctive enough to be recognised without its field's name.
    if (content instanceof Date || GENERATED_TEXT.get(field.getDeclaringClass())) {
      return true;
    }
    String opening = content instanceof Collection ? "[" : content instanceof Map ? "{" : "";
    return text.contains(field.getName() + "=" + opening);
  }

  /** A container is not printed again, as that would run its elements' code. */
  private static boolean isContainer(Object part) {
    return part instanceof Collection || part instanceof Map;
  }

  /**
   * @param path null if the declared types offer no path to the value
   */
  private void warn(Class<?> type, Unstable unstable, @Nullable String path) {
    String remedy = "pass " + unstable.instead();
    if (path != null && !unstable.form().isEmpty()) {
      remedy += ", or write " + unstable.form().formatted(path);
    }
    warn("a %s, whose text depends on %s".formatted(type.getName(), unstable.dependsOn()), remedy);
  }

  private void warn(String what, String remedy) {
    if (warned.compareAndSet(false, true)) {
      warnings.accept(
          "'%s' reads %s, so equal values may not share a lock; %s"
              .formatted(expression, what, remedy));
    }
  }
}
