package com.example.show;

import com.example.shop.Shop;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/** The threads with which one node serves the shop's customers. */
@Dependent
class Tills {
  static final int CUSTOMERS = 50;
  static final int THREADS = 4;

  @Inject Shop shop;

  int rush(String sku) throws InterruptedException, ExecutionException {
    return serveCrowd(() -> shop.buy(sku, Tills::pay));
  }

  int rushWithoutLock(String sku) throws InterruptedException, ExecutionException {
    return serveCrowd(() -> shop.buyWithoutLock(sku, Tills::pay));
  }

  String buy(String sku, Runnable payment) {
    return shop.buy(sku, payment) ? "sold" : "sold out";
  }

  /** Returns how many got the item. */
  private static int serveCrowd(Callable<Boolean> customer)
      throws InterruptedException, ExecutionException {
    ExecutorService tills = Executors.newFixedThreadPool(THREADS);
    try {
      int sold = 0;
      for (Future<Boolean> sale : tills.invokeAll(Collections.nCopies(CUSTOMERS, customer))) {
        sold += sale.get() ? 1 : 0;
      }
      return sold;
    } finally {
      tills.shutdown();
    }
  }

  private static void pay() {
    LockSupport.parkNanos(3_000_000);
  }
}
