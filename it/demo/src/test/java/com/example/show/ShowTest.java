package com.example.show;

import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class ShowTest {

  /** The protected scenes check themselves, and throw if the database's records are wrong. */
  @Test
  void onlyTheUnprotectedScenesGoWrong() throws Exception {
    try (Stage stage = new Stage()) {
      FlashSale sale = new FlashSale(stage);
      assertTrue(sale.withoutTheLock() > 0, "the sale without the lock should oversell");
      sale.withTheLock();
      sale.holderKilled();
      long error = new Transfers(stage).withAndWithoutFencing();
      assertNotEquals(0, error, "the total without fencing should be wrong");
    }
  }
}
