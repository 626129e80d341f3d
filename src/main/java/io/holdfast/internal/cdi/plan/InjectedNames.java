package io.holdfast.internal.cdi.plan;

import io.holdfast.LockName;
import io.holdfast.internal.engine.Names;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Request;
import jakarta.enterprise.inject.Produces;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Parameter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;

/** The {@code @LockName} injection points of one bean class. */
final class InjectedNames {
  private static final LockOptions FAIR =
      new LockOptions(Request.EXCLUSIVE, true, null, Duration.ZERO, "");

  private record Point(String where, LockName name, Class<?> type) {}

  private final List<Point> points = new ArrayList<>();

  InjectedNames(Class<?> beanClass) {
    for (Class<?> type = beanClass; type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        add(type.getName() + "." + field.getName(), field, field.getType());
      }
      List<Executable> executables = new ArrayList<>(List.of(type.getDeclaredMethods()));
      executables.addAll(List.of(type.getDeclaredConstructors()));
      for (Executable executable : executables) {
        for (Parameter parameter : executable.getParameters()) {
          add("a parameter of " + executable, parameter, parameter.getType());
        }
      }
    }
  }

  boolean any() {
    return !points.isEmpty();
  }

  void check(Configuration config, List<String> problems) {

    for (Point point : points) {
      String on = "@LockName on " + point.where() + ", ";
      try {
        Names.check(config.text().expand(point.name().value()));
      } catch (IllegalArgumentException e) {
        problems.add(on + "value = \"" + point.name().value() + "\": " + e.getMessage());
      }
      if (point.name().fair() && ReadWriteLock.class.isAssignableFrom(point.type())) {
        problems.add(on + "fair = true: a read-write lock has no fair form; remove fair");
      } else if (point.name().fair()) {
        config.refusal(FAIR).ifPresent(reason -> problems.add(on + "fair = true: " + reason));
      }
    }
  }

  private void add(String where, AnnotatedElement element, Class<?> type) {
    LockName name = element.getAnnotation(LockName.class);
    if (name != null && !element.isAnnotationPresent(Produces.class)) {
      points.add(new Point(where, name, type));
    }
  }
}
