package io.holdfast.internal.cdi.template;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A getter, an {@code id()}-style accessor or a public field. */
final class Property {
  private final MethodHandle reader;
  private final TypeRef type;

  private Property(MethodHandle reader, TypeRef owner, Type written) {
    this.reader = reader.asType(MethodType.methodType(Object.class, Object.class));
    this.type = owner.resolve(written);
  }

  /** Finds the property, or throws an {@code IllegalArgumentException} that says what to add. */
  static Property of(TypeRef owner, String name) {
    String suffix = Character.toUpperCase(name.charAt(0)) + name.substring(1);
    try {
      for (String accessor : List.of("get" + suffix, "is" + suffix, name)) {
        for (Method method : methods(owner.raw())) {
          if (method.getName().equals(accessor) && reads(method) && method.trySetAccessible()) {
            return new Property(
                MethodHandles.lookup().unreflect(method), owner, method.getGenericReturnType());
          }
        }
      }
      for (Field field : owner.raw().getFields()) {
        if (field.getName().equals(name)
            && !Modifier.isStatic(field.getModifiers())
            && field.trySetAccessible()) {
          return new Property(
              MethodHandles.lookup().unreflectGetter(field), owner, field.getGenericType());
        }
      }
    } catch (IllegalAccessException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    throw new IllegalArgumentException(
        "%s has no property '%s'; correct the name, or add get%s(), %s() or a public field"
            .formatted(owner.raw().getTypeName(), name, suffix, name));
  }

  TypeRef type() {
    return type;
  }

  @Nullable Object read(Object owner) {
    try {
      return (Object) reader.invokeExact(owner);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable checked) {
      throw new UndeclaredThrowableException(checked);
    }
  }

  /** Most specific first. Bridges come last, because they have lost their generic types. */
  private static List<Method> methods(Class<?> owner) {
    List<Method> methods = new ArrayList<>();
    for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
      methods.addAll(List.of(type.getDeclaredMethods()));
    }
    methods.removeIf(Method::isBridge);
    methods.addAll(List.of(owner.getMethods()));
    return methods;
  }

  private static boolean reads(Method method) {
    return method.getParameterCount() == 0
        && method.getReturnType() != void.class
        && (method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) == 0;
  }
}
