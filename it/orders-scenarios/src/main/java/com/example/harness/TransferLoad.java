package com.example.harness;

import com.example.harness.Bank.Transfer;
import com.example.harness.Server.Reply;
import com.example.probes.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import redis.clients.jedis.Jedis;

/** Clients that send random transfers to both servers, while Redis is flushed again and again. */
public final class TransferLoad {
  public static final Predicate<Reply> COMMITTED = reply -> reply.status() == 204;

  private static final long SEED = 20_240_229;
  private static final int CLIENTS = 24;
  private static final int MILLIS_BETWEEN_FLUSHES = 25;

  private final Fleet fleet;
  private final Bank bank;
  private final String path;
  private final Random random = new Random(SEED);
  private final Map<Transfer, Reply> replies = new ConcurrentHashMap<>();
  private final AtomicInteger flushes = new AtomicInteger();
  private long sent; // Guarded by this.
  private volatile boolean running;

  public TransferLoad(Fleet fleet, Bank bank, String path) {
    this.fleet = fleet;
    this.bank = bank;
    this.path = path;
  }

  /** Runs the load for as long as the step takes, and returns when every request has its reply. */
  public void during(Stage.Step step) throws Exception {
    ExecutorService pool = Executors.newCachedThreadPool();
    List<Future<Void>> workers = new ArrayList<>();
    running = true;
    try {
      workers.add(pool.submit(this::flush));
      for (int i = 0; i < CLIENTS; i++) {
        workers.add(pool.submit(client(i % 2 == 0 ? fleet.a : fleet.b)));
      }
      step.run();
    } finally {
      running = false;
      pool.shutdown();
      for (Future<Void> worker : workers) {
        worker.get();
      }
    }
  }

  /** Waits until this many more transfers are acknowledged. */
  public void awaitCommits(int more) {
    int goal = answered(COMMITTED).size() + more;
    Fleet.await(goal + " commits")
        .atMost(Duration.ofMinutes(2))
        .until(() -> answered(COMMITTED).size() >= goal);
  }

  /** Returns the transfers that have had such a reply. */
  public List<Transfer> answered(Predicate<Reply> how) {
    return replies.keySet().stream().filter(transfer -> how.test(replies.get(transfer))).toList();
  }

  public List<Reply> replies() {
    return List.copyOf(replies.values());
  }

  public int flushes() {
    return flushes.get();
  }

  private Callable<Void> client(Server server) {
    return () -> {
      while (running) {
        Transfer next = next();
        String query = "?from=%d&to=%d&cents=%d".formatted(next.from(), next.to(), next.cents());
        replies.put(next, server.post(path + query).get());
      }
      return null;
    };
  }

  private synchronized Transfer next() {
    return bank.randomTransfer(random, ++sent);
  }

  private Void flush() throws InterruptedException {
    try (Jedis redis = fleet.redis.admin()) {
      while (running) {
        redis.flushAll();
        flushes.incrementAndGet();
        Thread.sleep(MILLIS_BETWEEN_FLUSHES);
      }
    }
    return null;
  }
}
