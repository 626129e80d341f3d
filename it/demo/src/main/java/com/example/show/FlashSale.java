package com.example.show;

import com.google.errorprone.annotations.FormatMethod;
import io.holdfast.testing.ChildJvm;
import io.holdfast.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Runs three JVMs of the shop through four scenes, and prints what the stock's own records say
 * happened. It ends with an exception, and so a non-zero status, if a protected scene goes wrong.
 */
public final class FlashSale implements AutoCloseable {
  static final int TICKETS = 100;

  /** Short, so that nobody has to watch a dead holder's lock for the default 30 s. */
  private static final Duration LEASE = Duration.ofSeconds(3);

  private final RedisServer locks = RedisServer.start();
  private final RedisServer database = RedisServer.start();
  private final List<ChildJvm> nodes = new ArrayList<>();
  private final long began = System.nanoTime();

  public static void main(String[] args) throws InterruptedException {
    try (FlashSale sale = new FlashSale()) {
      sale.open();
      sale.withoutTheLock();
      sale.withTheLock();
      sale.holderKilled();
      sale.holderPaused();
      System.out.printf("%nEvery protected run was right. The show took %s.%n", since(sale.began));
    }
  }

  void open() throws InterruptedException {
    System.out.println("Starting Redis and three JVMs of the shop: A, B and C");
    List<String> options =
        List.of(
            "-Dholdfast.url=" + locks.url(),
            "-Dholdfast.lease=" + LEASE,
            "-Dholdfast.wait=30s",
            "-Dstock.url=" + database.url());
    for (int i = 0; i < 3; i++) {
      nodes.add(ChildJvm.start(options, Node.class));
    }
    for (ChildJvm node : nodes) {
      expect("ready", node.readLine());
    }
    System.out.printf(
        "%d tickets, and on each JVM %d customers at %d tills%n",
        TICKETS, Node.CUSTOMERS, Node.THREADS);
  }

  /** Returns how many tickets were sold that did not exist. */
  long withoutTheLock() throws InterruptedException {
    String sku = scene("1. Without the lock", "opera");
    rush("rush-without-lock", sku);
    long oversold = Math.max(0, field(sku, "sold") - TICKETS);
    say("%d sold of %d: %d oversold", field(sku, "sold"), TICKETS, oversold);
    return oversold;
  }

  void withTheLock() throws InterruptedException {
    String sku = scene("2. With @Locked(\"stock:#{sku}\")", "ballet");
    expect(TICKETS, rush("rush", sku));
    audit(sku, TICKETS);
  }

  void holderKilled() throws InterruptedException {
    String sku = scene("3. A holder is killed", "circus");
    ChildJvm b = nodes.get(1);
    ChildJvm c = nodes.get(2);
    expect("paying", c.ask("buy-slowly " + sku));
    long token = field(sku, "token");
    say("C holds the lock with token %d, and B asks for it", token);

    b.send("buy " + sku);
    Duration longer = LEASE.plusSeconds(1);
    Thread.sleep(longer.toMillis());
    expect(token, field(sku, "token"));
    say(
        "%d s later B still waits: C's lease of %d s is being renewed",
        longer.toSeconds(), LEASE.toSeconds());

    long killed = System.nanoTime();
    c.kill();
    expect("sold", b.readLine());
    say("C is killed; %s later B has sold with token %d", since(killed), later(sku, token));
    audit(sku, 1);
  }

  void holderPaused() throws InterruptedException {
    String sku = scene("4. A holder is paused past its lease", "cinema");
    ChildJvm a = nodes.get(0);
    ChildJvm b = nodes.get(1);
    expect("paying", a.ask("buy-slowly " + sku));
    long token = field(sku, "token");
    say("A holds the lock with token %d, and has read that %d are left", token, field(sku, "left"));

    long paused = System.nanoTime();
    a.freeze();
    expect("sold", b.ask("buy " + sku));
    say("A is paused; %s later B has sold with token %d", since(paused), later(sku, token));

    a.thaw();
    String event = a.readLine();
    expect(true, event.startsWith("lost stock:" + sku));
    say("A wakes, and its LockLost observer hears: %s", event);

    String outcome = a.ask("paid");
    say("A's late write with the old token is %s", outcome);
    expect("refused, with LockLostException attached", outcome);
    audit(sku, 1);
  }

  /** Announces a scene, and puts its item in stock. */
  private String scene(String title, String sku) {
    System.out.printf("%n%s%n", title);
    database.call(redis -> redis.hset(sku, Map.of("left", "" + TICKETS, "sold", "0")));
    return sku;
  }

  private int rush(String order, String sku) throws InterruptedException {
    nodes.forEach(node -> node.send(order + " " + sku));
    int[] sold = new int[nodes.size()];
    for (int i = 0; i < sold.length; i++) {
      sold[i] = Integer.parseInt(nodes.get(i).readLine());
    }
    say("A sold %d, B %d and C %d", sold[0], sold[1], sold[2]);
    return sold[0] + sold[1] + sold[2];
  }

  private void audit(String sku, long sales) {
    say("%d sold of %d, %d left", field(sku, "sold"), TICKETS, field(sku, "left"));
    expect(sales, field(sku, "sold"));
    expect(TICKETS - sales, field(sku, "left"));
  }

  /** The token that the stock saw last, which must be greater than the given one. */
  private long later(String sku, long earlier) {
    long token = field(sku, "token");
    if (token <= earlier) {
      throw new IllegalStateException("Token " + token + " is not greater than " + earlier);
    }
    return token;
  }

  private long field(String sku, String name) {
    return Long.parseLong(database.call(redis -> redis.hget(sku, name)));
  }

  private static void expect(Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new IllegalStateException("Expected '" + expected + "', but got '" + actual + "'");
    }
  }

  private static String since(long nanoTime) {
    return "%.1f s".formatted((System.nanoTime() - nanoTime) / 1e9);
  }

  @FormatMethod
  private static void say(String format, Object... values) {
    System.out.println("   " + String.format(format, values));
  }

  @Override
  public void close() {
    nodes.forEach(ChildJvm::close);
    database.close();
    locks.close();
  }
}
