package io.holdfast.internal.cdi.plan;

import io.holdfast.ForLocks;
import io.holdfast.Leadership;
import io.holdfast.LockManager;
import io.holdfast.LockManagerName;
import io.holdfast.LockName;
import io.holdfast.internal.engine.Names;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Request;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.inject.Qualifier;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * Where one bean class injects a lock, a manager or an election, or produces a manager's client
 * settings.
 */
final class InjectionPoints {
  private static final LockOptions FAIR =
      new LockOptions(Request.EXCLUSIVE, true, null, Duration.ZERO, "");

  /**
   * @param manager as written; empty for the default manager
   */
  private record Point(String where, String manager, @Nullable LockName name, Class<?> type) {}

  private final List<Point> points = new ArrayList<>();
  private boolean anyByManagerName;

  InjectionPoints(Class<?> beanClass) {
    addProducer(beanClass.getName(), beanClass);
    for (Class<?> type = beanClass; type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        String where = type.getName() + "." + field.getName();
        if (field.isAnnotationPresent(Produces.class)) {
          addProducer(where, field);
        } else if (isOurs(field, field.getType(), field.isAnnotationPresent(Inject.class))) {
          add(where, field, field.getType());
        }
      }
      for (Method method : type.getDeclaredMethods()) {
        if (method.isAnnotationPresent(Produces.class)) {
          addProducer(type.getName() + "." + method.getName(), method);
        }
        addParameters(method, false);
      }
      Constructor<?>[] constructors = type.getDeclaredConstructors();
      for (Constructor<?> constructor : constructors) {
        // Quarkus needs no @Inject on a bean's only constructor.
        addParameters(constructor, type == beanClass && constructors.length == 1);
      }
    }
  }

  boolean any() {
    return !points.isEmpty();
  }

  boolean anyByManagerName() {
    return anyByManagerName;
  }

  void check(Configuration config, LeaderPlans leaders, List<String> problems) {
    for (Point point : points) {
      LockName name = point.name();
      if (name != null && point.type() == Leadership.class) {
        checkElection(point, name, config, leaders, problems);
        continue;
      }
      String manager =
          config.manager(
              point.manager(),
              "@LockManagerName",
              reason -> problems.add(describe(point) + ": " + reason));
      if (name != null) {
        checkLock(point, name, manager, config, problems);
      } else if (Lock.class.isAssignableFrom(point.type()) || isReadWrite(point)) {
        problems.add(describe(point) + ": a lock needs a name too; add @LockName");
      } else if (point.type() == Leadership.class) {
        problems.add(describe(point) + ": an election needs a name too; add @LockName");
      }
    }
  }

  /** The method's own check covers the manager, which need not exist if it is switched off. */
  private static void checkElection(
      Point point,
      LockName name,
      Configuration config,
      LeaderPlans leaders,
      List<String> problems) {
    try {
      String manager = config.text().expand(point.manager()).strip();
      String lock = config.text().expand(name.value());
      if (config.known()) {
        leaders.select(manager, lock);
      }
    } catch (IllegalArgumentException e) {
      problems.add(describe(point) + ", value = \"" + name.value() + "\": " + e.getMessage());
    }
  }

  private static void checkLock(
      Point point, LockName name, String manager, Configuration config, List<String> problems) {
    String on = describe(point) + ", ";
    try {
      Names.check(config.text().expand(name.value()));
    } catch (IllegalArgumentException e) {
      problems.add(on + "value = \"" + name.value() + "\": " + e.getMessage());
    }
    if (name.fair() && isReadWrite(point)) {
      problems.add(on + "fair = true: a read-write lock has no fair form; remove fair");
    } else if (name.fair()) {
      config.refusal(manager, FAIR).ifPresent(why -> problems.add(on + "fair = true: " + why));
    }
  }

  private static boolean isReadWrite(Point point) {
    return ReadWriteLock.class.isAssignableFrom(point.type());
  }

  private static String describe(Point point) {
    String annotation =
        point.name() != null
            ? "@LockName"
            : point.manager().isEmpty() ? "@Inject" : "@LockManagerName";
    return annotation + " on " + point.where();
  }

  private void addParameters(Executable executable, boolean injectedAnyway) {
    for (Parameter parameter : executable.getParameters()) {
      Class<?> type = parameter.getType();
      if (isOurs(
          parameter,
          type,
          type == LockManager.class && (injectedAnyway || isCalledByContainer(executable)))) {
        add("a parameter of " + executable, parameter, type);
      }
    }
  }

  private static boolean isCalledByContainer(Executable executable) {
    return executable.isAnnotationPresent(Inject.class)
        || executable.isAnnotationPresent(Produces.class)
        || Arrays.stream(executable.getParameters())
            .anyMatch(
                parameter ->
                    parameter.isAnnotationPresent(Observes.class)
                        || parameter.isAnnotationPresent(ObservesAsync.class)
                        || parameter.isAnnotationPresent(Disposes.class));
  }

  /** A {@code LockManager} with a qualifier of the application's is a bean of the application's. */
  private static boolean isOurs(AnnotatedElement element, Class<?> type, boolean injected) {
    return element.isAnnotationPresent(LockName.class)
        || element.isAnnotationPresent(LockManagerName.class)
        || (injected
            && type == LockManager.class
            && Arrays.stream(element.getAnnotations())
                .map(Annotation::annotationType)
                .noneMatch(
                    other -> other != Default.class && other.isAnnotationPresent(Qualifier.class)));
  }

  private void addProducer(String where, AnnotatedElement element) {
    LockManagerName manager = element.getAnnotation(LockManagerName.class);
    if (manager != null
        && !manager.value().isEmpty()
        && element.isAnnotationPresent(ForLocks.class)) {
      add(where, element, Object.class);
    }
  }

  private void add(String where, AnnotatedElement element, Class<?> type) {
    LockManagerName manager = element.getAnnotation(LockManagerName.class);
    anyByManagerName |= manager != null;
    points.add(
        new Point(
            where,
            manager == null ? "" : manager.value(),
            element.getAnnotation(LockName.class),
            type));
  }
}
