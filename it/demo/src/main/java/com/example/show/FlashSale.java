package com.example.show;

import static com.example.show.Narrator.announce;
import static com.example.show.Narrator.expect;
import static com.example.show.Narrator.say;
import static com.example.show.Narrator.seconds;
import static com.example.show.Narrator.since;

import com.example.Sql;
import io.holdfast.testing.ChildJvm;
import java.time.Duration;
import java.util.List;

/** The scenes about the lock: three JVMs sell the same tickets. */
final class FlashSale {
  private static final long TICKETS = 100;

  private final List<ChildJvm> nodes;
  private final Sql sql;

  FlashSale(Stage stage) {
    nodes = stage.nodes;
    sql = stage.sql;
  }

  /** Returns how many tickets were sold that did not exist. */
  long withoutTheLock() throws InterruptedException {
    String sku = scene("1. A flash sale without the lock", "opera");
    say(
        "%d tickets, and on each JVM %d customers at %d tills",
        TICKETS, Tills.CUSTOMERS, Tills.THREADS);
    rush("rush-without-lock", sku);
    long oversold = Math.max(0, sold(sku) - TICKETS);
    say("%d sold of %d: %d oversold", sold(sku), TICKETS, oversold);
    return oversold;
  }

  void withTheLock() throws InterruptedException {
    String sku = scene("2. The same with @Locked(\"stock:#{sku}\")", "ballet");
    expect(TICKETS, rush("rush", sku));
    audit(sku, TICKETS);
  }

  void holderKilled() throws InterruptedException {
    String sku = scene("3. A holder is killed", "circus");
    ChildJvm b = nodes.get(1);
    ChildJvm c = nodes.get(2);
    expect("waiting", c.ask("buy-slowly " + sku));
    say("C holds the lock, and B asks for it");

    b.send("buy " + sku);
    Duration longer = Stage.LEASE.plusMillis(500);
    Thread.sleep(longer.toMillis());
    expect(0L, sold(sku));
    say(
        "%s later B still waits: C's lease of %s is being renewed",
        seconds(longer), seconds(Stage.LEASE));

    long killed = System.nanoTime();
    c.kill();
    expect("sold", b.readLine());
    say("C is killed; %s later B has sold", since(killed));
    audit(sku, 1);
  }

  /** Announces a scene, and puts its item in stock. */
  private String scene(String title, String sku) {
    announce(title);
    sql.update("INSERT INTO stock VALUES (?, ?, 0)", sku, TICKETS);
    return sku;
  }

  private long rush(String order, String sku) throws InterruptedException {
    nodes.forEach(node -> node.send(order + " " + sku));
    long[] sold = new long[nodes.size()];
    for (int i = 0; i < sold.length; i++) {
      sold[i] = Long.parseLong(nodes.get(i).readLine());
    }
    say("A sold %d, B %d and C %d", sold[0], sold[1], sold[2]);
    return sold[0] + sold[1] + sold[2];
  }

  private void audit(String sku, long sales) {
    long remaining = sql.number("SELECT remaining FROM stock WHERE sku = ?", sku);
    say("%d sold of %d, %d left", sold(sku), TICKETS, remaining);
    expect(sales, sold(sku));
    expect(TICKETS - sales, remaining);
  }

  private long sold(String sku) {
    return sql.number("SELECT sold FROM stock WHERE sku = ?", sku);
  }
}
