package com.example.quarkus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.orders.Orders;
import com.example.orders.Stock;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.LockTesting;
import io.holdfast.LockUnavailableException;
import io.quarkus.test.junit.QuarkusMock;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.enterprise.inject.Any;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A test as an application would write it: on the {@code memory:} store, with no server. */
@QuarkusTest
class OrdersTest {
  @Inject Orders orders;
  @Inject LockManager locks;
  @Inject @Any LockManager anyManager;
  @Inject EntityManager entities;

  @Test
  void aDeliveryIsRefusedWhileItsArticleIsLocked() throws InterruptedException {
    try (LockHandle held = locks.getLock("stock:nail").acquire(Duration.ZERO)) {
      assertThatThrownBy(() -> orders.restock("nail", 1))
          .isInstanceOfSatisfying(
              LockBusyException.class, e -> assertThat(held.names()).contains(e.lockName()));
    }
  }

  @Test
  @SuppressWarnings("try") // The outage only has to end.
  void aDeliveryIsRefusedDuringAnOutage() {
    try (LockTesting.Outage outage = LockTesting.outage(locks)) {
      assertThatThrownBy(() -> orders.restock("bolt", 1))
          .isInstanceOf(LockUnavailableException.class);
    }

    assertThat(locks.getLock("stock:bolt").isLocked()).isFalse();
  }

  @Test
  void anyManagerIsTheDefaultOne() {
    assertThat(anyManager).isSameAs(locks);
  }

  @Test
  void eachDeliveryRecordsAHigherToken() {
    Stock stock =
        new Stock() {
          @Override
          public int read(String sku) {
            return 4;
          }

          @Override
          public void write(String sku, int quantity) {}
        };
    QuarkusMock.installMockForType(stock, Stock.class);

    assertThat(orders.restock("screw", 1)).isEqualTo(5);
    long first = highestToken();
    assertThat(orders.restock("screw", 2)).isEqualTo(6);

    assertThat(highestToken()).isGreaterThan(first);
  }

  private long highestToken() {
    String query = "SELECT max(token) FROM holdfast_fence";
    return (Long) entities.createNativeQuery(query).getSingleResult();
  }
}
