package com.example.show;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class FlashSaleTest {

  /** The protected scenes check themselves, and throw if the stock's records are wrong. */
  @Test
  void oversellsOnlyWithoutTheLock() throws InterruptedException {
    try (FlashSale sale = new FlashSale()) {
      sale.open();
      assertTrue(sale.withoutTheLock() > 0, "the control run should oversell");
      sale.withTheLock();
      sale.holderKilled();
      sale.holderPaused();
    }
  }
}
