package io.holdfast.internal.cdi.template;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A type that knows what its variables stand for. They are resolved on demand, so a recursive bound
 * such as {@code T extends Comparable<T>} needs no care.
 */
public final class TypeRef {
  /** A class, a parameterized type or a generic array: never a variable or a wildcard. */
  private final Type type;

  /** The type in whose declaration {@link #type} was written. */
  private final TypeRef scope;

  private TypeRef(Type type, @Nullable TypeRef scope) {
    this.type = type;
    this.scope = scope == null ? this : scope;
  }

  public static TypeRef of(Class<?> type) {
    return new TypeRef(type, null);
  }

  public Class<?> raw() {
    if (type instanceof GenericArrayType array) {
      return scope.resolve(array.getGenericComponentType()).raw().arrayType();
    }
    return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
  }

  /** What a type written in one of this type's members, inherited or not, means here. */
  public TypeRef resolve(Type written) {
    if (written instanceof WildcardType wildcard) {
      return resolve(wildcard.getUpperBounds()[0]);
    }
    if (written instanceof TypeVariable<?> variable) {
      TypeRef bound = resolve(variable.getBounds()[0]);
      TypeRef argument = argument(variable);
      return argument != null && bound.raw().isAssignableFrom(argument.raw()) ? argument : bound;
    }
    return new TypeRef(written, this);
  }

  /** The first type argument that this type gives to one of its supertypes. */
  public TypeRef argumentOf(Class<?> supertype) {
    return resolve(supertype.getTypeParameters()[0]);
  }

  /** The type of the elements of an array or an {@code Iterable}; null for anything else. */
  @Nullable TypeRef element() {
    if (type instanceof GenericArrayType array) {
      return scope.resolve(array.getGenericComponentType());
    }
    if (raw().isArray()) {
      return of(raw().getComponentType());
    }
    return Iterable.class.isAssignableFrom(raw()) ? argumentOf(Iterable.class) : null;
  }

  private @Nullable TypeRef argument(TypeVariable<?> variable) {
    if (!(variable.getGenericDeclaration() instanceof Class<?> owner)) {
      return null;
    }
    if (owner == raw()) {
      int position = List.of(owner.getTypeParameters()).indexOf(variable);
      return type instanceof ParameterizedType generic
          ? scope.resolve(generic.getActualTypeArguments()[position])
          : null;
    }
    for (TypeRef parent : supertypes()) {
      if (owner.isAssignableFrom(parent.raw())) {
        return parent.argument(variable);
      }
    }
    return null;
  }

  private List<TypeRef> supertypes() {
    List<TypeRef> parents = new ArrayList<>();
    Type superclass = raw().getGenericSuperclass();
    if (superclass != null) {
      parents.add(resolve(superclass));
    }
    for (Type implemented : raw().getGenericInterfaces()) {
      parents.add(resolve(implemented));
    }
    return parents;
  }
}
