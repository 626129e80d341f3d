package io.holdfast.internal.cdi.plan;

import static java.util.stream.Collectors.joining;

import io.holdfast.Locked;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;

/** A method as a member of one bean class, and the annotation that applies to it there. */
public record Site(Class<?> beanClass, Method method, Locked locked) {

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

  @Override
  public String toString() {
    return Arrays.stream(method.getParameterTypes())
        .map(Class::getSimpleName)
        .collect(
            joining(", ", "@Locked on " + beanClass.getName() + "." + method.getName() + "(", ")"));
  }
}
