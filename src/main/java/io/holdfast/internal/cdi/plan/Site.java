package io.holdfast.internal.cdi.plan;

import static java.util.stream.Collectors.joining;

import io.holdfast.Fenced;
import io.holdfast.Locked;
import io.holdfast.UseLockManager;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A method as a member of one bean class, and the annotations that apply to it there. */
public record Site(
    Class<?> beanClass,
    Method method,
    Locked locked,
    @Nullable Fenced fenced,
    @Nullable UseLockManager manager) {

  Site(Class<?> beanClass, Method method, Locked locked, Annotations others) {
    this(beanClass, method, locked, others.fenced(), others.manager());
  }

  /** Whether the method or its class has an annotation from an API that may be absent. */
  public boolean isAnnotated(String annotation) {
    return has(method, List.of(annotation)) || has(beanClass, List.of(annotation));
  }

  static boolean has(AnnotatedElement element, List<String> annotations) {
    for (Annotation annotation : element.getAnnotations()) {
      if (annotations.contains(annotation.annotationType().getName())) {
        return true;
      }
    }
    return false;
  }

  public String where() {
    return where(beanClass, method);
  }

  static String where(Class<?> beanClass, Method method) {
    return Arrays.stream(method.getParameterTypes())
        .map(Class::getSimpleName)
        .collect(joining(", ", beanClass.getName() + "." + method.getName() + "(", ")"));
  }

  @Override
  public String toString() {
    return "@Locked on " + where();
  }
}
