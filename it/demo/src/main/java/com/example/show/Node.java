package com.example.show;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.inject.Inject;
import java.util.Scanner;
import java.util.concurrent.ExecutionException;

/**
 * One JVM of the application, in Weld SE. It takes the show's orders as lines on standard input.
 */
@ApplicationScoped
public class Node {
  private final Scanner input = new Scanner(System.in, UTF_8);

  @Inject Tills tills;
  @Inject Tellers tellers;

  public static void main(String[] args) throws Exception {
    try (SeContainer container = SeContainerInitializer.newInstance().initialize()) {
      container.select(Node.class).get().serve();
    } catch (ExecutionException | RuntimeException e) {
      // Ends the JVM although tellers are still at work, so that the show hears of the failure.
      e.printStackTrace();
      System.exit(1);
    }
  }

  void serve() throws InterruptedException, ExecutionException {
    System.out.println("ready");
    while (input.hasNext()) {
      String order = input.next();
      System.out.println(
          switch (order) {
            case "rush-without-lock" -> tills.rushWithoutLock(input.next());
            case "rush" -> tills.rush(input.next());
            case "buy" -> tills.buy(input.next(), () -> {});
            case "buy-slowly" -> tills.buy(input.next(), this::waitUntilTold);
            case "open-bank" -> tellers.start();
            case "transfer-slowly" -> tellers.transferOnce(Branch.FENCED, this::waitUntilTold);
            case "close-bank" -> tellers.stop();
            default -> throw new IllegalArgumentException(order);
          });
    }
  }

  private void waitUntilTold() {
    System.out.println("waiting");
    input.next();
  }
}
