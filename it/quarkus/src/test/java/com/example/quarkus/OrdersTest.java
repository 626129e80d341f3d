package com.example.quarkus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.orders.Orders;
import com.example.orders.Stock;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.quarkus.test.junit.QuarkusMock;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A test as an application would write it: on the {@code memory:} store, with no server. */
@QuarkusTest
class OrdersTest {
  @Inject Orders orders;
  @Inject LockManager locks;

  @Test
  void aDeliveryIsRefusedWhileItsArticleIsLocked() throws InterruptedException {
    try (LockHandle held = locks.getLock("stock:nail").acquire(Duration.ZERO)) {
      assertThatThrownBy(() -> orders.restock("nail", 1))
          .isInstanceOfSatisfying(
              LockBusyException.class, e -> assertThat(held.names()).contains(e.lockName()));
    }
  }

  @Test
  void eachDeliveryWritesWithAHigherToken() {
    List<Long> tokens = new ArrayList<>();
    Stock stock =
        new Stock() {
          @Override
          public int read(String sku, long token) {
            return 4;
          }

          @Override
          public void write(String sku, int quantity, long token) {
            tokens.add(token);
          }
        };
    QuarkusMock.installMockForType(stock, Stock.class);

    assertThat(orders.restock("screw", 1)).isEqualTo(5);
    assertThat(orders.restock("screw", 2)).isEqualTo(6);

    assertThat(tokens).hasSize(2).isSorted().doesNotHaveDuplicates();
  }
}
