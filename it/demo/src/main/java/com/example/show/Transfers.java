package com.example.show;

import static com.example.show.Books.OPENING_TOTAL;
import static com.example.show.Narrator.announce;
import static com.example.show.Narrator.expect;
import static com.example.show.Narrator.say;
import static com.example.show.Narrator.seconds;

import io.holdfast.testing.ChildJvm;
import io.holdfast.testing.RedisServer;
import java.math.BigDecimal;
import java.time.Duration;
import redis.clients.jedis.Jedis;

/**
 * The scene about fencing. Two JVMs make random transfers while Redis keeps losing its data, and so
 * grants locks that are still held. Both branches work at once, and meet the same faults.
 */
final class Transfers {
  private static final int TRANSFERS_PER_ROUND = 30;
  private static final int MOST_ROUNDS = 10;
  private static final Duration BETWEEN_FLUSHES = Duration.ofMillis(2);
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final RedisServer redis;
  private final ChildJvm a;
  private final ChildJvm b;
  private final Books unfenced;
  private final Books fenced;

  Transfers(Stage stage) {
    redis = stage.redis;
    a = stage.nodes.get(0);
    b = stage.nodes.get(1);
    unfenced = new Books(stage.sql, Branch.UNFENCED);
    fenced = new Books(stage.sql, Branch.FENCED);
  }

  /** Returns by how many cents the total is wrong without fencing. */
  long withAndWithoutFencing() throws InterruptedException {
    announce("4. Bank transfers with @Locked and @Transactional, while Redis loses its data");
    unfenced.openAccounts();
    fenced.openAccounts();
    say(
        "Two branches each have %s in %d accounts, and only one adds @Fenced",
        money(OPENING_TOTAL), Branch.ACCOUNTS);

    // One round all but always does harm. The others are there so that luck cannot hide it.
    for (int round = 0; round < MOST_ROUNDS && unfenced.total() == OPENING_TOTAL; round++) {
      runRound();
    }

    report("Without @Fenced:", unfenced);
    report("With @Fenced:   ", fenced);
    expect(OPENING_TOTAL, fenced.total());
    expect(0L, fenced.wrongAccounts());
    return unfenced.total() - OPENING_TOTAL;
  }

  private void runRound() throws InterruptedException {
    long before = unfenced.transfers() + fenced.transfers();
    expect("open", a.ask("open-bank"));
    expect("open", b.ask("open-bank"));
    say("A and B make random transfers in both, with %d tellers for each", Tellers.PER_BRANCH);
    flushAgainAndAgain();
    pauseA();

    a.send("close-bank");
    b.send("close-bank");
    long confirmed = Long.parseLong(a.readLine()) + Long.parseLong(b.readLine());
    expect(confirmed, unfenced.transfers() + fenced.transfers() - before);
  }

  /** Counts transfers and not time, so that a slow machine meets no fewer faults. */
  private void flushAgainAndAgain() throws InterruptedException {
    long enough = Math.max(unfenced.transfers(), fenced.transfers()) + TRANSFERS_PER_ROUND;
    long start = System.nanoTime();
    int flushes = 0;
    try (Jedis admin = redis.admin()) {
      while (unfenced.transfers() < enough || fenced.transfers() < enough) {
        if (System.nanoTime() - start > PATIENCE.toNanos()) {
          throw new IllegalStateException("The transfers are stuck:\n" + a.errors() + b.errors());
        }
        Thread.sleep(BETWEEN_FLUSHES.toMillis());
        admin.flushAll();
        flushes++;
      }
    }
    say("Redis is flushed %d times, and so grants locks that are still held", flushes);
  }

  /** {@code @Locked} alone would stop this one too: A's own clock says that its lease is over. */
  private void pauseA() throws InterruptedException {
    expect("waiting", a.ask("transfer-slowly"));
    Duration pause = Stage.LEASE.plusMillis(100);
    a.freeze();
    Thread.sleep(pause.toMillis());
    a.thaw();
    String outcome = a.ask("go-on");
    expect("LockLostException", outcome);
    say("A is paused for %s in mid-transfer, which rolls back with %s", seconds(pause), outcome);
  }

  private static void report(String title, Books books) {
    long error = books.total() - OPENING_TOTAL;
    String verdict =
        error == 0
            ? "every cent is there"
            : money(Math.abs(error)) + (error > 0 ? " came from nowhere" : " has vanished");
    say(
        "%s %s after %d transfers, with %d of %d balances wrong: %s",
        title,
        money(books.total()),
        books.transfers(),
        books.wrongAccounts(),
        Branch.ACCOUNTS,
        verdict);
  }

  private static String money(long cents) {
    return "%,.2f".formatted(BigDecimal.valueOf(cents, 2));
  }
}
