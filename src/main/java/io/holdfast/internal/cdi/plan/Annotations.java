package io.holdfast.internal.cdi.plan;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.holdfast.Fenced;
import io.holdfast.Locked;
import io.holdfast.UseLockManager;
import jakarta.enterprise.inject.Stereotype;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holdfast's annotations on a method or class. */
record Annotations(
    @Nullable Locked locked, @Nullable Fenced fenced, @Nullable UseLockManager manager) {
  static final Annotations NONE = new Annotations(null, null, null);

  static Annotations on(AnnotatedElement element) {
    return among(List.of(element.getAnnotations()));
  }

  /**
   * The nearest of each: a direct one, or one that another annotation carries. For {@code @Locked},
   * the container knows no carriers but stereotypes and interceptor bindings.
   */
  static Annotations among(Collection<Annotation> annotations) {
    Annotations found = NONE;
    Deque<Annotation> queue = new ArrayDeque<>(annotations);
    Set<Class<?>> seen = new HashSet<>();
    while (!queue.isEmpty()) {
      Annotation annotation = queue.remove();
      Class<? extends Annotation> type = annotation.annotationType();
      if (annotation instanceof Locked locked) {
        found = found.or(new Annotations(locked, null, null));
      } else if (annotation instanceof Fenced fenced) {
        found = found.or(new Annotations(null, fenced, null));
      } else if (annotation instanceof UseLockManager manager) {
        found = found.or(new Annotations(null, null, manager));
      } else if (isCarrier(type) && seen.add(type)) {
        queue.addAll(List.of(type.getAnnotations()));
      } else {
        Fenced fenced = type.getAnnotation(Fenced.class);
        found = found.or(new Annotations(null, fenced, type.getAnnotation(UseLockManager.class)));
      }
    }
    return found;
  }

  /**
   * Names {@code @Fenced} or {@code @UseLockManager} if two of these annotations carry it with
   * different values, and it is not also there directly.
   */
  static List<String> undecided(Collection<Annotation> annotations) {
    return annotations.stream()
        .map(annotation -> among(List.of(annotation)))
        .flatMap(carried -> Stream.<Annotation>of(carried.fenced, carried.manager))
        .filter(Objects::nonNull)
        .collect(groupingBy(Annotation::annotationType, toSet()))
        .entrySet()
        .stream()
        .filter(values -> values.getValue().size() > 1)
        .map(Map.Entry::getKey)
        .filter(type -> annotations.stream().noneMatch(type::isInstance))
        .map(type -> "@" + type.getSimpleName())
        .sorted()
        .toList();
  }

  private static boolean isCarrier(Class<? extends Annotation> type) {
    return type.isAnnotationPresent(Stereotype.class)
        || type.isAnnotationPresent(InterceptorBinding.class);
  }

  /** Takes from the others, such as the class's, each one that is missing here. */
  Annotations or(Annotations others) {
    return new Annotations(
        locked != null ? locked : others.locked,
        fenced != null ? fenced : others.fenced,
        manager != null ? manager : others.manager);
  }

  boolean isEmpty() {
    return locked == null && fenced == null && manager == null;
  }
}
