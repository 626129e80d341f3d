package io.holdfast.internal.cdi.template;

import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A declared type whose text is part of a value's text.
 *
 * @param path how a template would read the part
 */
record TypePart(String path, TypeRef type) {
  /** Ends the search in a record that contains itself with ever longer type arguments. */
  private static final int MOST_PARTS = 256;

  /** This part and all that it prints at any depth, outermost first and each type once. */
  List<TypePart> all() {
    List<TypePart> all = new ArrayList<>(List.of(this));
    Set<String> seen = new HashSet<>();
    for (int i = 0; i < all.size() && i < MOST_PARTS; i++) {
      all.get(i).parts().stream().filter(part -> seen.add(key(part.type, 4))).forEach(all::add);
    }
    return all;
  }

  /** What it prints directly: a record's components, or the contents of a JDK container. */
  List<TypePart> parts() {
    Class<?> raw = type.raw();
    List<TypePart> parts = new ArrayList<>();
    if (hasGeneratedText(raw)) {
      for (RecordComponent component : raw.getRecordComponents()) {
        parts.add(
            new TypePart(
                path + "." + component.getName(), type.resolve(component.getGenericType())));
      }
    } else if (raw.getName().startsWith("java.")) {
      add(parts, Optional.class, ".get");
      add(parts, AtomicReference.class, ".get");
      add(parts, Collection.class, "[*]");
      add(parts, Map.class, ".keySet[*]", ".values[*]");
      add(parts, Map.Entry.class, ".key", ".value");
    }
    return parts;
  }

  /** The compiler makes a record's generated toString() final, as people seldom do theirs. */
  static boolean hasGeneratedText(Class<?> type) {
    return type.isRecord()
        && Identities.methods(type, "toString").anyMatch(m -> Modifier.isFinal(m.getModifiers()));
  }

  private void add(List<TypePart> parts, Class<?> container, String... steps) {
    if (container.isAssignableFrom(type.raw())) {
      for (int i = 0; i < steps.length; i++) {
        parts.add(new TypePart(path + steps[i], type.resolve(container.getTypeParameters()[i])));
      }
    }
  }

  /** Tells {@code Box<Date>} from {@code Box<String>}, down to the given depth. */
  private static String key(TypeRef type, int depth) {
    StringBuilder key = new StringBuilder(type.raw().getName());
    if (depth > 0) {
      for (var variable : type.raw().getTypeParameters()) {
        key.append('<').append(key(type.resolve(variable), depth - 1)).append('>');
      }
    }
    return key.toString();
  }
}
