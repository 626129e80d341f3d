package io.holdfast.internal.cdi;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import io.holdfast.internal.config.Settings;
import io.holdfast.testing.ChildJvm;
import jakarta.enterprise.context.ApplicationScoped;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Java 17 keeps the last record class whose generated {@code equals}, {@code hashCode} or {@code
 * toString} it linked. Were that one of ours, it would keep an undeployed application in memory.
 */
class RecordMethodsTest {
  private static final String DONE = "done";

  @Test
  void anApplicationRunsNoneOfOurs() throws Exception {
    List<String> linked = new ArrayList<>();
    List<String> options = List.of("-Djava.lang.invoke.MethodHandle.TRACE_METHOD_LINKAGE=true");
    try (ChildJvm jvm = ChildJvm.start(options, Program.class)) {
      for (String line = jvm.readLine(); !line.equals(DONE); line = jvm.readLine()) {
        if (line.startsWith("linkCallSite io.holdfast") && line.contains("ObjectMethods")) {
          linked.add(line);
        }
      }
    }

    assertThat(linked).singleElement().asString().contains(Order.class.getName());
  }

  public record Order(String sku, BigDecimal price) {}

  @ApplicationScoped
  public static class Orders {
    @Locked({"stock:#{order.sku}", "order:#{order}"})
    public void place(Order order) {}
  }

  public static final class Program {
    private Program() {}

    public static void main(String[] args) {
      Settings.from(Map.of("holdfast.url", "redis://a,b", "holdfast.topology", "cluster"));
      try (App app = new App(Orders.class).with("holdfast.health.readiness", "true").start()) {
        app.get(Orders.class).place(new Order("tea", BigDecimal.ONE));
        app.get(Orders.class).place(new Order("jam", BigDecimal.TEN));
        LockManager locks = app.locks();
        DistributedLock multi = locks.getMultiLock("a", "b");
        Set<Object> used = Set.of(locks.getLock("a"), multi, locks.getReadWriteLock("a"));
        System.out.println(used + " " + used.contains(locks.getMultiLock("b", "a")));
      }
      System.out.println(DONE);
    }
  }
}
