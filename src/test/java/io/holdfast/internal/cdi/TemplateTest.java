package io.holdfast.internal.cdi;

import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.holdfast.Hold;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Stereotype;
import jakarta.inject.Inject;
import java.lang.annotation.Retention;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The names that calls lock. */
class TemplateTest {
  private static App app;
  private static Shop shop;

  record Item(String warehouse, String sku) {}

  record Order(Long id, Customer customer, List<? extends Item> items) {}

  static class Customer {
    public final String region = "eu";

    public String getName() {
      return "ada";
    }

    public boolean isVip() {
      return true;
    }
  }

  record Box<T>(T content) {}

  record Category(String name, List<Category> children) {}

  record Account(Customer customer) {
    @Override
    public String toString() {
      return customer.getName();
    }
  }

  abstract static class Reporting {
    @Inject LockManager locks;

    List<String> names() {
      return locks.currentHold().names();
    }
  }

  @ApplicationScoped
  static class Shop extends Reporting {
    @Locked("#{order.id}/#{0.customer.name}/#{ order.customer.vip }/#{order.customer.region}")
    public List<String> properties(Order order) {
      return names();
    }

    @Locked("{cart:#{id}}:$#{id}#")
    public List<String> braces(Object id) {
      return names();
    }

    @Locked("${app.tenant}:${app.absent:{x}${app.nested:#{id}}}")
    public List<String> configured(int id) {
      return names();
    }

    @Locked("#{box.content.content.sku}")
    public List<String> generic(Box<? extends Box<Item>> box) {
      return names();
    }

    @Locked("#{orders[*].items[*].warehouse}:#{orders[*].items[*].sku}")
    public Hold items(Order... orders) {
      return locks.currentHold();
    }

    @Locked({"from:#{from}", "to:#{to[*]}"})
    public List<String> several(int from, long[] to) {
      return names();
    }

    @Locked("#{category} #{account}")
    public List<String> whole(Category category, Account account) {
      return names();
    }

    @Locked("#{ids[*]}")
    public <T extends Comparable<T>> List<String> each(Iterable<T> ids) {
      return names();
    }
  }

  abstract static class Repository<E> extends Reporting {
    @Locked("entity:#{entity.sku}")
    public List<String> save(E entity) {
      return names();
    }

    @Locked
    public List<String> unnamed() {
      return names();
    }
  }

  @ApplicationScoped
  public static class Items extends Repository<Item> implements Function<Item, List<String>> {
    @Locked("applied:#{item.sku}")
    @Override
    public List<String> apply(Item item) {
      return names();
    }
  }

  static class Overloads extends Reporting {
    @Locked("item:#{item.sku}")
    public List<String> apply(Item item) {
      return names();
    }

    @Locked("order:#{order.id}")
    public List<String> apply(Order order) {
      return names();
    }
  }

  /** Each has only a bridge, to one of the methods that it inherits. */
  static class OfItems extends Overloads implements Function<Item, List<String>> {}

  static class OfOrders extends Overloads implements Function<Order, List<String>> {}

  @Stereotype
  @Retention(RUNTIME)
  @Locked("stereotype")
  @interface Guarded {}

  @Guarded
  @ApplicationScoped
  static class Stereotyped extends Reporting {
    public List<String> byClass() {
      return names();
    }

    @Locked("method")
    public List<String> byMethod() {
      return names();
    }
  }

  @BeforeAll
  static void start() {
    app =
        new App(Shop.class, Items.class, OfItems.class, OfOrders.class, Stereotyped.class)
            .with("app.tenant", " #{id}\\${x}\r\n")
            .start();
    shop = app.get(Shop.class);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void readsAccessorsGettersAndFieldsByNameOrPosition() {
    assertThat(shop.properties(new Order(7L, new Customer(), null)))
        .containsExactly("7/ada/true/eu");
  }

  @Test
  void keepsBareBracesAndNeverEvaluatesAnArgument() {
    assertThat(shop.braces("${app.tenant}#{0}"))
        .containsExactly("{cart:${app.tenant}#{0}}:$${app.tenant}#{0}#");
  }

  @Test
  void configuredTextIsLiteralAndADefaultIsATemplate() {
    assertThat(shop.configured(3)).containsExactly("#{id}${x}:{x}3");
  }

  @Test
  void resolvesGenericTypes() {
    assertThat(shop.generic(new Box<>(new Box<>(new Item("w", "a"))))).containsExactly("a");
    assertThat(app.get(Items.class).save(new Item("w", "b"))).containsExactly("entity:b");
    Function<Item, List<String>> bridged = app.get(Items.class);
    assertThat(bridged.apply(new Item("w", "c"))).containsExactly("applied:c");
  }

  @Test
  void aBridgeLocksAsTheOverloadThatItCalls() {
    Function<Item, List<String>> items = app.get(OfItems.class);
    Function<Order, List<String>> orders = app.get(OfOrders.class);
    assertThat(items.apply(new Item("w", "a"))).containsExactly("item:a");
    assertThat(orders.apply(new Order(7L, null, null))).containsExactly("order:7");
  }

  @Test
  void locksEachElementOnce() {
    Order first = new Order(1L, null, List.of(new Item("w1", "a"), new Item("w2", "b")));
    Order second = new Order(2L, null, List.of(new Item("w1", "a")));
    assertThat(shop.items(first, second).names()).containsExactlyInAnyOrder("w1:a", "w2:b");
    assertThat(shop.several(1, new long[] {2, 3}))
        .containsExactlyInAnyOrder("from:1", "to:2", "to:3");
    assertThat(shop.several(1, new long[0])).containsExactly("from:1");
  }

  @Test
  void oneElementIsStillAMultiLock() {
    Hold hold = shop.items(new Order(1L, null, List.of(new Item("w", "a"))));
    assertThat(hold.token("w:a")).isPositive();
    assertThatIllegalStateException().isThrownBy(hold::token);
  }

  @Test
  void refusesNoElementsAndEndlessOnes() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shop.each(List.<String>of()))
        .withMessageContainingAll("Shop.each(Iterable)", "#{ids[*]}", "empty");
    Iterable<Integer> endless = () -> Stream.iterate(0, i -> i + 1).iterator();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shop.each(endless))
        .withMessageContaining("at most 1,000");
  }

  @Test
  void namesTheNullOnThePath() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shop.properties(null))
        .withMessageContaining("'order' is null");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shop.properties(new Order(null, null, null)))
        .withMessageContaining("'order.id' is null");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shop.properties(new Order(1L, null, null)))
        .withMessageContaining("'0.customer' is null");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shop.each(Arrays.asList("a", null)))
        .withMessageContaining("'ids[*]' is null");
  }

  @Test
  void refusesAValueThatTurnsOutToPrintItsIdentity() {
    for (Object value : List.of(new Object(), new byte[1], new Customer())) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> shop.braces(value))
          .withMessageContaining("only print its identity");
    }
  }

  @Test
  void acceptsARecordThatContainsItselfOrPrintsItsOwnWay() {
    assertThat(shop.whole(new Category("tea", List.of()), new Account(new Customer())))
        .containsExactly("Category[name=tea, children=[]] ada");
  }

  @Test
  void theDefaultNameIsTheBeansOwnClass() {
    assertThat(app.get(Items.class).unnamed()).containsExactly(Items.class.getName());
  }

  @Test
  void aMethodsAnnotationReplacesAStereotypes() {
    assertThat(app.get(Stereotyped.class).byClass()).containsExactly("stereotype");
    assertThat(app.get(Stereotyped.class).byMethod()).containsExactly("method");
  }
}
