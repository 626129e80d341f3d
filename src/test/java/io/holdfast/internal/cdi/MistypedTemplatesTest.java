package io.holdfast.internal.cdi;

import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Stereotype;
import jakarta.inject.Inject;
import java.lang.annotation.Retention;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fixed text that was meant to read an argument. */
@SuppressWarnings("UnusedVariable")
class MistypedTemplatesTest {
  private static NameWarnings warnings;
  private static App app;

  record Order(long id, String line) {}

  @ApplicationScoped
  static class Mistyped {
    @Inject LockManager locks;

    @Locked({
      "a:#id",
      "b:{id}",
      "c:#order.id",
      "d:{order.id}",
      "e:{0}",
      "f:#1.id",
      "g:#p0",
      "h:#a1.id",
      "i:$id",
      "j:#(id)",
      "k:# {id}",
      "l:${id}",
      "m:${order.id:none}",
      "n:{{id}}",
      "o:{#id}",
      "p:#id.lock",
      "q:#order.getId()",
      "r:#skus",
      "s:#id:{order.line}",
      "t:#{order.id}:#order.line",
      "'u:' + #id",
      "v:%s",
      "w:#root.args[0]",
      "x:{ id }",
      "${app.name}",
      "z:${app.absent:#id}"
    })
    public List<String> run(long id, Order order, String[] skus) {
      return locks.currentHold().names();
    }
  }

  @ApplicationScoped
  static class Meant {
    @Locked({
      "{orders}:#{id}",
      "{#{id}}",
      "{order}:#{order.id}",
      "{order}:all",
      "shard#0:#{id}",
      "order:id",
      "#identity:{ids}:$idle:#2:{7}:#p2",
      "${order.prefix:o}:#{id}",
      "${app.absent:#{id}}",
      "$#{id}#",
      "100%sure"
    })
    public void run(long id, Order order) {}
  }

  @Stereotype
  @Retention(RUNTIME)
  @Locked("order:{id}")
  @interface PerOrder {}

  @PerOrder
  static class Stereotyped {
    void one(long id) {}

    void all() {}
  }

  @Locked("order:#id")
  static class OnClass {
    void one(long id) {}

    void corrected(long id) {}

    void overridden(long key) {}

    void expanded(long key) {}
  }

  @BeforeAll
  static void start() {
    warnings = new NameWarnings();
    app =
        new App(Mistyped.class, Meant.class, Stereotyped.class, OnClass.class)
            .with("id", "7")
            .with("app.name", "y:#{id}")
            .with(OnClass.class.getName() + "/corrected/Locked/value", "order:#{id}")
            .with(OnClass.class.getName() + "/overridden/Locked/value", "order:{key}")
            .with(OnClass.class.getName() + "/expanded/Locked/value", "order:${key:none}")
            .start();
  }

  @AfterAll
  static void stop() {
    warnings.close();
    app.close();
  }

  @ParameterizedTest
  @CsvSource({
    "a:#{id}",
    "b:#{id}",
    "c:#{order.id}",
    "d:#{order.id}",
    "e:#{0}",
    "f:#{1.id}",
    "g:#{0}",
    "h:#{1.id}",
    "i:#{id}",
    "j:#{id}",
    "k:#{id}",
    "l:#{id}",
    "m:#{order.id}",
    "n:#{id}",
    "o:{#{id}}",
    "p:#{id}.lock",
    "q:#{order.id}",
    "r:#{skus[*]}",
    "s:#{id}:#{order.line}",
    "t:#{order.id}:#{order.line}",
    "u:#{id}",
    "v:#{id}",
    "w:#{0}",
    "x:#{id}",
    "y:#{id}",
    "z:${app.absent:#{id}}"
  })
  void suggests(String likely) {
    assertThat(warnings.about(Mistyped.class, "run"))
        .filteredOn(warning -> warning.contains("mean \"" + likely + "\""))
        .hasSize(1);
  }

  @Test
  void keepsTheNamesAndWarnsOnlyOnce() {
    assertThat(app.get(Mistyped.class).run(1, new Order(2, "x"), null))
        .contains("a:#id", "b:{id}", "l:7", "y:#{id}");
    assertThat(warnings.about(Mistyped.class)).hasSize(26);
  }

  @Test
  void saysNothingOfHashTagsAndOtherText() {
    assertThat(warnings.about(Meant.class)).isEmpty();
  }

  @Test
  void judgesAClassesNameForEachMethod() {
    assertThat(warnings.about(Stereotyped.class))
        .singleElement()
        .asString()
        .contains(".one(long)", "order:#{id}");
    assertThat(warnings.about(OnClass.class, "one")).hasSize(1);
  }

  @Test
  void judgesTheNameThatConfigurationSets() {
    assertThat(warnings.about(OnClass.class, "corrected")).isEmpty();
    for (String method : List.of("overridden", "expanded")) {
      assertThat(warnings.about(OnClass.class, method))
          .singleElement()
          .asString()
          .contains("set by", "order:#{key}");
    }
  }
}
