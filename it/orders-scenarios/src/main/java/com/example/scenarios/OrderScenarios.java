package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Fleet;
import com.example.harness.Server.Reply;
import io.holdfast.LockHandle;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The service as its clients see it. */
public interface OrderScenarios extends Scenarios {
  @Test
  default void concurrentOrdersSellExactlyTheStock() throws Exception {
    String sku = fleet().newArticle(100);

    List<Reply> replies = fleet().crowd(8, 15, order(sku));

    assertThat(replies)
        .filteredOn(reply -> reply.status() == 200)
        .map(reply -> Integer.parseInt(reply.body()))
        .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 100).boxed().toList());
    assertThat(replies).filteredOn(reply -> reply.status() == 422).hasSize(20);
    assertThat(stock(sku)).isZero();
    assertThat(orders(sku)).isEqualTo(100);
  }

  @Test
  default void updatesAreLostWithoutTheLock() throws Exception {
    String name = fleet().newCounter();

    assertThat(fleet().crowd(6, 4, "probes/cdi/unlocked/" + name)).containsOnly(Reply.OK);

    assertThat(fleet().counter(name)).isLessThan(24);
  }

  @Test
  default void theDatabaseRefusesAHolderThatWasPausedPastItsLease() throws Exception {
    Fleet fleet = fleet();
    String sku = fleet.newArticle(10);
    CompletableFuture<Reply> overtaken;

    // Both orders stop between reading and writing the stock, at the blocked table.
    try (Connection blocker = fleet.database.block("orders")) {
      overtaken = fleet.a.post(order(sku));
      Fleet.await("a's read").until(() -> fleet.database.blockedStatements() == 1);
      fleet.a.signal("STOP");
      try {
        CompletableFuture<Reply> successor = fleet.b.post("stock/" + sku + "/orders?quantity=3");
        Fleet.await("b's read").until(() -> fleet.database.blockedStatements() == 2);
        blocker.rollback();
        assertThat(successor.get()).isEqualTo(new Reply(200, "7"));
      } finally {
        fleet.a.signal("CONT");
      }
    }

    assertThat(overtaken.get()).isEqualTo(new Reply(409, "A later request has overtaken this one"));
    assertThat(stock(sku)).isEqualTo(7);
    assertThat(orders(sku)).isEqualTo(1);
  }

  @Test
  default void theDatabaseRefusesAWriteOnceALaterHolderHasMerelyRead() throws Exception {
    Fleet fleet = fleet();
    String sku = fleet.newArticle(10);
    CompletableFuture<Reply> overtaken;

    try (Connection blocker = fleet.database.block("orders")) {
      overtaken = fleet.a.post(order(sku));
      Fleet.await("a's read").until(() -> fleet.database.blockedStatements() == 1);
      assertThat(fleet.lock("stock:" + sku).forceUnlock()).isTrue();
      assertThat(fleet.b.post("stock/" + sku + "/orders?quantity=11").get().status())
          .isEqualTo(422);
      blocker.rollback();
    }

    assertThat(overtaken.get()).isEqualTo(new Reply(409, "A later request has overtaken this one"));
    assertThat(stock(sku)).isEqualTo(10);
  }

  /** The fleet's settings override the time that deliveries wait. */
  @Test
  default void busyIs409() throws Exception {
    String sku = fleet().newArticle(1);

    try (LockHandle held = fleet().hold("stock:" + sku)) {
      assertThat(fleet().a.post(delivery(sku)).get())
          .isEqualTo(new Reply(409, "Another request is changing this article"));
      held.ensureValid();
    }

    assertThat(fleet().a.post(delivery(sku)).get()).isEqualTo(new Reply(200, "6"));
  }

  @Test
  default void unavailableIs503UntilRedisIsBack() throws Exception {
    String sku = fleet().newArticle(1);

    fleet().redis.freeze();
    try {
      assertThat(fleet().a.post(delivery(sku)).get())
          .isEqualTo(new Reply(503, "Locking is unavailable"));
    } finally {
      fleet().redis.thaw();
    }

    assertThat(fleet().a.post(order(sku)).get()).isEqualTo(new Reply(200, "0"));
  }

  private static String order(String sku) {
    return "stock/" + sku + "/orders?quantity=1";
  }

  private static String delivery(String sku) {
    return "stock/" + sku + "/deliveries?quantity=5";
  }

  private long stock(String sku) throws SQLException {
    return fleet().database.number("SELECT quantity FROM stock WHERE sku = '" + sku + "'");
  }

  private long orders(String sku) throws SQLException {
    return fleet().database.number("SELECT count(*) FROM orders WHERE sku = '" + sku + "'");
  }
}
