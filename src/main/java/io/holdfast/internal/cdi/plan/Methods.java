package io.holdfast.internal.cdi.plan;

import io.holdfast.internal.cdi.template.TypeRef;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A bean class's methods as their authors wrote them, and which overrides which. */
final class Methods {
  private Methods() {}

  /** Every method written in the class or a supertype, each before those that it overrides. */
  static List<Method> of(Class<?> beanClass) {
    Set<Class<?>> types = new LinkedHashSet<>();
    List<Class<?>> interfaces = new ArrayList<>();
    for (Class<?> type = beanClass;
        type != null && type != Object.class;
        type = type.getSuperclass()) {
      types.add(type);
      interfaces.addAll(List.of(type.getInterfaces()));
    }
    for (int i = 0; i < interfaces.size(); i++) {
      types.remove(interfaces.get(i));
      types.add(interfaces.get(i));
      interfaces.addAll(List.of(interfaces.get(i).getInterfaces()));
    }
    return types.stream()
        .flatMap(
            type ->
                Arrays.stream(type.getDeclaredMethods())
                    .sorted(Comparator.comparing(Method::getName).thenComparing(Method::toString)))
        .filter(method -> !method.isSynthetic())
        .toList();
  }

  /** The same for a method and for those that it overrides in the bean class. */
  static List<Object> signature(Class<?> beanClass, Method method) {
    List<Object> signature = new ArrayList<>(List.of(method.getName()));
    for (var parameter : method.getGenericParameterTypes()) {
      signature.add(TypeRef.of(beanClass).resolve(parameter).raw());
    }
    return signature;
  }

  static boolean inheritable(Method method) {
    return (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0;
  }

  /** The method that a bridge calls. Among overloads, only the generic types can tell which. */
  static Method behind(Class<?> beanClass, Method bridge) {
    List<Method> overloads =
        of(beanClass).stream()
            .filter(method -> method.getName().equals(bridge.getName()) && inheritable(method))
            .toList();
    List<List<Object>> bridged =
        overloads.stream()
            .filter(method -> Arrays.equals(method.getParameterTypes(), bridge.getParameterTypes()))
            .map(method -> signature(beanClass, method))
            .toList();
    return overloads.stream()
        .filter(method -> bridged.contains(signature(beanClass, method)))
        .findFirst()
        .orElse(bridge);
  }
}
