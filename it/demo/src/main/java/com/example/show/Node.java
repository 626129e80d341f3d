package com.example.show;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.example.shop.Shop;
import com.example.shop.StaleTokenException;
import io.holdfast.LockLost;
import io.holdfast.LockLostException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.inject.Inject;
import java.util.Arrays;
import java.util.Collections;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/** One JVM of the shop, in Weld SE. It takes orders from the show as lines on standard input. */
@ApplicationScoped
public class Node {
  static final int CUSTOMERS = 100;
  static final int THREADS = 4;

  private final Scanner input = new Scanner(System.in, UTF_8);

  @Inject Shop shop;

  public static void main(String[] args) throws Exception {
    try (SeContainer container = SeContainerInitializer.newInstance().initialize()) {
      container.select(Node.class).get().serve();
    }
  }

  void onLoss(@Observes LockLost lost) {
    System.out.println("lost " + lost.lockName() + " (" + lost.reason() + ")");
  }

  void serve() throws InterruptedException, ExecutionException {
    System.out.println("ready");
    while (input.hasNext()) {
      String order = input.next();
      String sku = input.next();
      System.out.println(
          switch (order) {
            case "rush-without-lock" -> rush(() -> shop.buyWithoutLock(sku, Node::payQuickly));
            case "rush" -> rush(() -> shop.buy(sku, Node::payQuickly));
            case "buy" -> buy(sku, Node::payQuickly);
            case "buy-slowly" -> buy(sku, this::payWhenTold);
            default -> throw new IllegalArgumentException(order);
          });
    }
  }

  /** Serves a crowd, and returns how many got the item. */
  private static String rush(Callable<Boolean> customer)
      throws InterruptedException, ExecutionException {
    ExecutorService tills = Executors.newFixedThreadPool(THREADS);
    try {
      int sold = 0;
      for (Future<Boolean> sale : tills.invokeAll(Collections.nCopies(CUSTOMERS, customer))) {
        sold += sale.get() ? 1 : 0;
      }
      return Integer.toString(sold);
    } finally {
      tills.shutdown();
    }
  }

  private String buy(String sku, Runnable payment) {
    try {
      return shop.buy(sku, payment) ? "sold" : "sold out";
    } catch (StaleTokenException e) {
      boolean lost = Arrays.stream(e.getSuppressed()).anyMatch(LockLostException.class::isInstance);
      return lost ? "refused, with LockLostException attached" : "refused";
    }
  }

  private static void payQuickly() {
    LockSupport.parkNanos(3_000_000);
  }

  private void payWhenTold() {
    System.out.println("paying");
    input.next();
  }
}
