package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Fleet;
import com.example.harness.Refusal;
import com.example.harness.Server.Reply;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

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
  default void aHolderThatWasPausedPastItsLeaseRollsBackAndItsSuccessorGoesOn() throws Exception {
    Fleet fleet = fleet();
    String sku = fleet.newArticle(10);
    CompletableFuture<Reply> overtaken;
    CompletableFuture<Reply> successor;

    // The first order stops between reading and writing the stock, at the blocked table.
    try (Connection blocker = fleet.database.block("orders")) {
      overtaken = fleet.a.post(order(sku));
      Fleet.await("a's read").until(() -> fleet.database.blockedStatements() == 1);
      fleet.a.signal("STOP");
      try {
        successor = fleet.b.post("stock/" + sku + "/orders?quantity=3");
        Fleet.await("b at the fence").until(() -> fleet.database.blockedStatements() == 2);
        blocker.rollback();
      } finally {
        fleet.a.signal("CONT");
      }
    }

    assertThat(overtaken.get()).matches(Refusal.LOST::is);
    assertThat(successor.get()).isEqualTo(new Reply(200, "7"));
    assertThat(stock(sku)).isEqualTo(7);
    assertThat(orders(sku)).isEqualTo(1);
  }

  @Test
  default void twoHoldersOfOneLockCannotBothSellTheLastUnit() throws Exception {
    Fleet fleet = fleet();
    String sku = fleet.newArticle(1);
    CompletableFuture<Reply> first;
    CompletableFuture<Reply> second;

    try (Connection blocker = fleet.database.block("orders")) {
      first = fleet.a.post(order(sku));
      Fleet.await("a's read").until(() -> fleet.database.blockedStatements() == 1);
      // Unlike forceUnlock(), this does not tell the holder.
      fleet.redis.call(Jedis::flushAll);
      second = fleet.b.post(order(sku));
      Fleet.await("b at the fence").until(() -> fleet.database.blockedStatements() == 2);
      blocker.rollback();
    }

    // The first rolls back if a renewal has shown it the loss by now. Otherwise it commits.
    Reply sold = new Reply(200, "0");
    if (Refusal.LOST.is(first.get())) {
      assertThat(second.get()).isEqualTo(sold);
    } else {
      assertThat(first.get()).isEqualTo(sold);
      assertThat(second.get()).isEqualTo(new Reply(422, "Sold out"));
    }
    assertThat(stock(sku)).isZero();
    assertThat(orders(sku)).isEqualTo(1);
  }

  private static String order(String sku) {
    return "stock/" + sku + "/orders?quantity=1";
  }

  private long stock(String sku) throws SQLException {
    return fleet().database.number("SELECT quantity FROM stock WHERE sku = '" + sku + "'");
  }

  private long orders(String sku) throws SQLException {
    return fleet().database.number("SELECT count(*) FROM orders WHERE sku = '" + sku + "'");
  }
}
