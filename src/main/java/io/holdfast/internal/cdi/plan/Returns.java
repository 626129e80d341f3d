package io.holdfast.internal.cdi.plan;

import io.holdfast.internal.cdi.template.TypeRef;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * What a method's return type says about when its work ends.
 *
 * @param value the type of the result, inside any asynchronous wrapper
 */
public record Returns(Kind kind, Class<?> value) {

  public enum Kind {
    /** The work has ended when the method returns. */
    PLAIN,
    /** The same, but an asynchronous EJB method wraps its result in a finished future. */
    EJB_FUTURE,
    STAGE,
    UNI,
    /** The work goes on after the method has returned, to an end that we cannot see. */
    LAZY,
    /** A Kotlin suspend function, which returns to its caller whenever it suspends. */
    SUSPEND
  }

  private static final String UNI = "io.smallrye.mutiny.Uni";

  /** By name, since most of these libraries are absent. A subtype of one counts too. */
  private static final Set<String> LAZY =
      Set.of(
          UNI,
          "java.util.concurrent.CompletionStage",
          "java.util.concurrent.Flow$Publisher",
          "java.util.concurrent.Future",
          "java.util.stream.BaseStream",
          "jakarta.ws.rs.core.StreamingOutput",
          "org.reactivestreams.Publisher",
          "org.eclipse.microprofile.reactive.streams.operators.PublisherBuilder",
          "io.reactivex.rxjava3.core.CompletableSource",
          "io.reactivex.rxjava3.core.MaybeSource",
          "io.reactivex.rxjava3.core.ObservableSource",
          "io.reactivex.rxjava3.core.SingleSource",
          "io.vertx.core.Future",
          "io.vertx.core.streams.ReadStream",
          "kotlin.sequences.Sequence",
          "kotlinx.coroutines.Job",
          "kotlinx.coroutines.flow.Flow");

  static Returns of(Site site) {
    TypeRef type = TypeRef.of(site.beanClass()).resolve(site.method().getGenericReturnType());
    Class<?> raw = type.raw();
    if (raw == CompletionStage.class || raw == CompletableFuture.class) {
      return new Returns(Kind.STAGE, type.argumentOf(raw).raw());
    }
    if (raw.getName().equals(UNI)) {
      return new Returns(Kind.UNI, type.argumentOf(raw).raw());
    }
    if (raw == Future.class && site.isAnnotated("jakarta.ejb.Asynchronous")) {
      return new Returns(Kind.EJB_FUTURE, type.argumentOf(raw).raw());
    }
    if (suspends(site.method())) {
      return new Returns(Kind.SUSPEND, raw);
    }
    return new Returns(isLazy(raw) ? Kind.LAZY : Kind.PLAIN, raw);
  }

  public boolean asynchronous() {
    return kind == Kind.STAGE || kind == Kind.UNI;
  }

  /** Whether the method has a way to say that it did not run. */
  boolean skippable() {
    return value == void.class || value == Void.class || value == Optional.class;
  }

  /** The result of a skipped call. */
  public @Nullable Object skipped() {
    Object nothing = value == Optional.class ? Optional.empty() : null;
    return kind == Kind.EJB_FUTURE ? CompletableFuture.completedFuture(nothing) : nothing;
  }

  private static boolean suspends(Method method) {
    Class<?>[] parameters = method.getParameterTypes();
    return method.getReturnType() == Object.class
        && parameters.length > 0
        && parameters[parameters.length - 1].getName().equals("kotlin.coroutines.Continuation");
  }

  private static boolean isLazy(@Nullable Class<?> type) {
    return type != null
        && (LAZY.contains(type.getName())
            || isLazy(type.getSuperclass())
            || Arrays.stream(type.getInterfaces()).anyMatch(Returns::isLazy));
  }
}
