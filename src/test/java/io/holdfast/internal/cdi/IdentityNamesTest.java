package io.holdfast.internal.cdi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Named.named;

import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An object's identity differs from node to node, so it never becomes part of a name. */
@SuppressWarnings({"ObjectToString", "ArrayToString", "UnusedVariable"})
class IdentityNamesTest {
  private static final String LOOKALIKE = "java.lang.Object@7bf3dc73";

  private static App app;
  private static Shop shop;

  interface Tenant {}

  @ApplicationScoped
  static class Scoped implements Tenant {}

  @Dependent
  static class Intercepted implements Tenant {
    @Locked
    public void run() {}
  }

  @ApplicationScoped
  static class ScopedAndIntercepted extends Intercepted {}

  @ApplicationScoped
  static class CallsSuper implements Tenant {
    @Override
    public String toString() {
      return "Tenant{} " + super.toString();
    }
  }

  @ApplicationScoped
  static class WellPrinted implements Tenant {
    @Override
    public String toString() {
      return "acme@cafe42";
    }
  }

  static class Entity {}

  /** As Hibernate's and Quarkus's proxies do, it finds its target only when it is called. */
  static class Entity$HibernateProxy extends Entity {
    private static final Entity TARGET = new Entity();

    @Override
    public String toString() {
      return TARGET.toString();
    }
  }

  record Box<T>(T content) {}

  /** Has a hand-written {@code toString()}, and a field that it may or may not print. */
  static class Printed {
    private final Object field;
    private final Supplier<String> text;

    Printed(Object field, Supplier<String> text) {
      this.field = field;
      this.text = text;
    }

    static Printed of(Object field) {
      return new Printed(field, () -> "Printed(field=" + field + ")");
    }

    @Override
    public String toString() {
      return text.get();
    }
  }

  static class Hashed {
    @Override
    public boolean equals(Object other) {
      return other instanceof Hashed;
    }

    @Override
    public int hashCode() {
      return 0x1234abcd;
    }
  }

  static class HashedByClass extends Hashed {
    @Override
    public boolean equals(Object other) {
      return other instanceof HashedByClass;
    }

    @Override
    public int hashCode() {
      return getClass().hashCode();
    }
  }

  record Reference(Class<?> type, long id) {
    @Override
    public String toString() {
      return type.getName() + "@" + id;
    }
  }

  record Digested(String key) {
    @Override
    public String toString() {
      return getClass().getName() + "@" + Integer.toHexString(key.hashCode());
    }
  }

  @ApplicationScoped
  static class Shop {
    @Inject LockManager locks;

    @Locked("t:#{tenant}")
    public String any(Object tenant) {
      return name();
    }

    @Locked("t:#{tenants[*]}")
    public <T> String each(List<T> tenants) {
      return name();
    }

    @Locked("t:#{tenant.toString}")
    public String text(Object tenant) {
      return name();
    }

    @Locked("t:#{tenant.hashCode}")
    public String hash(Object tenant) {
      return name();
    }

    @Locked("t:#{key.hashCode}")
    public String digest(Object key) {
      return name();
    }

    @Locked("t:#{key}")
    public String hashed(Object key) {
      return name();
    }

    @Locked("t:#{entity}")
    public String subclass(AtomicReference<Entity> entity) {
      return name();
    }

    private String name() {
      return locks.currentHold().names().get(0);
    }
  }

  @BeforeAll
  static void start() {
    app =
        new App(
                Shop.class,
                Scoped.class,
                Intercepted.class,
                ScopedAndIntercepted.class,
                CallsSuper.class,
                WellPrinted.class)
            .start();
    shop = app.get(Shop.class);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  static Stream<Named<Object>> identities() {
    Object target = new Object();
    Runnable lambda = () -> {};
    List<Object> cycle = new ArrayList<>(List.of(target));
    cycle.add(cycle);
    Object intercepted =
        app.container().select(Intercepted.class).stream()
            .filter(bean -> !(bean instanceof ScopedAndIntercepted))
            .findFirst()
            .orElseThrow();
    return Stream.of(
        named("client proxy", app.get(Scoped.class)),
        named("intercepted subclass", intercepted),
        named("proxy of an intercepted subclass", app.get(ScopedAndIntercepted.class)),
        named("proxy of a class that calls super", app.get(CallsSuper.class)),
        named("dynamic proxy", proxy(target)),
        named("entity proxy", new Entity$HibernateProxy()),
        named("lambda", lambda),
        named("proxy of a lambda", proxy(lambda)),
        named("array", new int[1][1]),
        named("stream", Stream.of(1)),
        named("iterator", List.of(1).iterator()),
        named("super.toString()", new CallsSuper()),
        named("future", new CompletableFuture<>()),
        named("hash of the class", Optional.of(new HashedByClass())),
        named("cycle", cycle),
        named("large list", Collections.nCopies(10_000, target)),
        named("beside a lookalike", List.of(LOOKALIKE, target)),
        named("followed by digits", new Printed(target, () -> target + "42")),
        named("new array", new Printed("", () -> "key" + "a".getBytes(StandardCharsets.UTF_8))),
        named(
            "short class name",
            new Printed(target, () -> "Key@" + Integer.toHexString(target.hashCode()))));
  }

  @ParameterizedTest
  @MethodSource
  void identities(Object value) {
    for (Object wrapped : wrappings(value)) {
      assertThatIllegalArgumentException()
          .as("%s", wrapped.getClass())
          .isThrownBy(() -> shop.any(wrapped))
          .withMessageContainingAll("Shop.any(Object)", "'tenant'", "identity");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shop.each(List.of("a", value)))
        .withMessageContainingAll("'tenants[*]'", "identity");
  }

  @SuppressWarnings("UnnecessaryStringBuilder") // It is one of the values.
  static Stream<Object> keepsTheNameOf() {
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);
    cycle.add(Collections.nCopies(Integer.MAX_VALUE, new Object()));
    return Stream.of(
        "a.B@1f",
        LOOKALIKE,
        "[B@7bf3dc73",
        "ada@facade.de",
        new StringBuilder(LOOKALIKE),
        URI.create("mailto:" + LOOKALIKE),
        new UUID(1, 2),
        TimeUnit.DAYS,
        app.get(WellPrinted.class),
        proxy(LOOKALIKE),
        new Reference(Entity.class, 12345678),
        new Digested("some key"),
        new Printed(new Object(), () -> "java.lang.Object@1f"),
        new Printed(cycle, () -> "commit@7bf3dc73"));
  }

  @ParameterizedTest
  @MethodSource
  void keepsTheNameOf(Object value) {
    for (Object wrapped : wrappings(value)) {
      assertThat(shop.any(wrapped)).isEqualTo("t:" + wrapped);
    }
  }

  @Test
  void refusesAnIdentityThatThePathAsksFor() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shop.text(new Entity()))
        .withMessageContainingAll("'tenant.toString'", "identity");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shop.hash(TimeUnit.DAYS))
        .withMessageContainingAll("'tenant.hashCode'", "identity");
    assertThat(shop.text(LOOKALIKE)).isEqualTo("t:" + LOOKALIKE);
    assertThat(shop.hash("a")).isEqualTo("t:97");
  }

  @Test
  void aHashCodeOfTheClassesOwnMayBeStableSoItOnlyWarns() {
    try (NameWarnings warnings = new NameWarnings()) {
      for (int i = 0; i < 2; i++) {
        assertThat(shop.hashed(Optional.of(new Hashed())))
            .isEqualTo("t:Optional[" + Hashed.class.getName() + "@1234abcd]");
      }
      assertThat(warnings.about(Shop.class, "hashed"))
          .singleElement()
          .asString()
          .contains("'key'", "hashCode()", "toString()");
    }
  }

  @Test
  void aHashCodeThatIsMadeOfAnIdentityWarns() {
    try (NameWarnings warnings = new NameWarnings()) {
      shop.digest(new Box<>(List.of("a", 1L, new Hashed())));
      assertThat(warnings.about(Shop.class, "digest")).isEmpty();

      Object key = new Box<>(List.of("a", TimeUnit.DAYS));
      assertThat(shop.digest(key)).isEqualTo("t:" + key.hashCode());
      assertThat(warnings.about(Shop.class, "digest"))
          .singleElement()
          .asString()
          .contains("'key.hashCode'", "TimeUnit");
    }
  }

  @Test
  void aSubclassMayPrintWellInAWrapper() {
    Entity printable =
        new Entity() {
          @Override
          public String toString() {
            return "e1";
          }
        };
    assertThat(shop.subclass(new AtomicReference<>(printable))).isEqualTo("t:e1");
  }

  private static List<Object> wrappings(Object value) {
    return List.of(
        value,
        Optional.of(value),
        new AtomicReference<>(value),
        List.of(value),
        Collections.singleton(value),
        Map.of("k", value),
        Map.entry(value, "v"),
        new Box<>(value),
        Printed.of(value),
        Optional.of(Set.of(new Box<>(Printed.of(Map.of("k", List.of(value)))))));
  }

  private static Object proxy(Object target) {
    return Proxy.newProxyInstance(
        Tenant.class.getClassLoader(),
        new Class<?>[] {Tenant.class},
        (proxy, method, arguments) -> method.invoke(target, arguments));
  }
}
