package io.holdfast.internal.cdi.call;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.lang.reflect.UndeclaredThrowableException;
import org.jspecify.annotations.Nullable;

/** Reaches the APIs that only some runtimes have. */
public final class Apis {
  private Apis() {}

  public static boolean present(String className) {
    return type(className) != null;
  }

  static @Nullable Class<?> type(String className) {
    try {
      return Class.forName(className, false, Apis.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      return null;
    }
  }

  /** A public method, with its parameter types given by name; null if its class is absent. */
  static @Nullable MethodHandle method(String className, String name, String... parameters) {
    Class<?> type = type(className);
    if (type == null) {
      return null;
    }
    for (Method method : type.getMethods()) {
      if (method.getName().equals(name) && takes(method, parameters)) {
        try {
          return MethodHandles.publicLookup().unreflect(method);
        } catch (IllegalAccessException e) {
          throw new IllegalStateException("Cannot call " + method, e);
        }
      }
    }
    return null;
  }

  /** Calls the method, or gives null if there is none. */
  static @Nullable Object call(@Nullable MethodHandle method, @Nullable Object... arguments) {
    try {
      return method == null ? null : method.invokeWithArguments(arguments);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable checked) {
      throw new UndeclaredThrowableException(checked);
    }
  }

  private static boolean takes(Method method, String[] parameters) {
    Class<?>[] types = method.getParameterTypes();
    boolean same = types.length == parameters.length;
    for (int i = 0; same && i < types.length; i++) {
      same = types[i].getName().equals(parameters[i]);
    }
    return same;
  }
}
