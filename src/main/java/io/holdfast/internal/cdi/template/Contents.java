package io.holdfast.internal.cdi.template;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Walks a value and the objects inside it, nearest first and each once. It reads the JDK's
 * containers through their methods and other classes through their fields, so it calls no getter.
 */
final class Contents {
  /** Ample for what fits in a name, and a bound on the cost of a value with a large graph. */
  private static final int MOST_OBJECTS = 2_048;

  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          List<Field> fields = new ArrayList<>();
          for (Class<?> c = type; c != null && !inJdk(c); c = c.getSuperclass()) {
            fields.addAll(List.of(c.getDeclaredFields()));
          }
          fields.removeIf(f -> Modifier.isStatic(f.getModifiers()) || !f.trySetAccessible());
          return List.copyOf(fields);
        }
      };

  private static final ClassValue<Boolean> JDK_TEXT =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return type.isInterface()
              || Identities.methods(type, "toString").anyMatch(m -> inJdk(m.getDeclaringClass()));
        }
      };

  private final BiPredicate<Field, Object> follow;
  private final Queue<Object> queue = new ArrayDeque<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>(4));
  private @Nullable Object last;
  private int offered;

  /**
   * @param follow decides, from a field and its value, whether the walk goes there
   */
  Contents(Object value, BiPredicate<Field, Object> follow) {
    this.follow = follow;
    offer(value);
  }

  /** Whether the class leaves its {@code toString()} to the JDK. */
  static boolean printedByJdk(Class<?> type) {
    return JDK_TEXT.get(type);
  }

  /** The next object, starting with the value itself; null at the end. */
  @Nullable Object next() {
    if (last != null) {
      try {
        open(last);
      } catch (IllegalAccessException | RuntimeException | LinkageError unreadable) {
        // Such as a list that another thread is changing. The call itself may never read it.
      }
    }
    last = queue.poll();
    return last;
  }

  private void open(Object value) throws IllegalAccessException {
    Class<?> type = value.getClass();
    if (value instanceof Optional<?> optional) {
      offer(optional.orElse(null));
    } else if (value instanceof AtomicReference<?> reference) {
      offer(reference.get());
    } else if (value instanceof Object[] array) {
      offerAll(Arrays.asList(array));
    } else if (Proxy.isProxyClass(type)) {
      offer(Proxy.getInvocationHandler(value));
    } else if (value instanceof Collection<?> collection && printedByJdk(type)) {
      offerAll(collection); // Not JPA's own collections, which would load their elements.
    } else if (value instanceof Map<?, ?> map && printedByJdk(type)) {
      offerAll(map.keySet());
      offerAll(map.values());
    } else if (value instanceof Map.Entry<?, ?> entry && printedByJdk(type)) {
      offer(entry.getKey());
      offer(entry.getValue());
    } else {
      for (Field field : FIELDS.get(type)) {
        Object content = field.get(value);
        if (content != null && follow.test(field, content)) {
          offer(content);
        }
      }
    }
  }

  private void offerAll(Collection<?> values) {
    for (Iterator<?> each = values.iterator(); offered < MOST_OBJECTS && each.hasNext(); ) {
      offer(each.next());
    }
  }

  private void offer(@Nullable Object value) {
    if (offered++ < MOST_OBJECTS && value != null && seen.add(value)) {
      queue.add(value);
    }
  }

  private static boolean inJdk(Class<?> type) {
    String module = type.getModule().getName();
    return module != null && module.startsWith("java.");
  }
}
