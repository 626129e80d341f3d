package io.holdfast.it.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.holdfast.LockManager;
import io.holdfast.testing.RedisServer;
import java.time.Duration;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DeadlocksTest {
  @AutoClose private final RedisServer redis = RedisServer.start();
  @AutoClose private final Nodes nodes = new Nodes(redis.url());
  private final Cli cli = Cli.at(redis.url());

  @Test
  void anOrdinaryWaitIsNone() {
    LockManager web = nodes.node("web-1");
    web.getLock("a").lock();
    Nodes.onThread("waiter", nodes.node("web-2").getLock("a")::lock);
    await().until(() -> web.list("", 1).get(0).waiters() == 1);

    assertThat(cli.run("deadlocks").ok().out()).contains("No deadlocks", redis.url());
    assertThat(cli.run("deadlocks", "--json").ok().json().getAsJsonArray()).isEmpty();
  }

  @Test
  void aCircleIsAFindingUntilOneOfItsLocksIsFreed() {
    deadlock(nodes, cli);

    assertThat(cli.run("deadlocks").expect(1).out())
        .contains("web-1 (thread pay) waits for lock 'b', held by web-2 (thread refund)")
        .contains("web-2 (thread refund) waits for lock 'a', held by web-1 (thread pay)");
    JsonArray circles = cli.run("deadlocks", "--json").expect(1).json().getAsJsonArray();
    assertThat(circles).hasSize(1);
    JsonObject circle = circles.get(0).getAsJsonObject();
    assertThat(circle.getAsJsonArray("locks").toString()).contains("\"a\"", "\"b\"");
    assertThat(circle.getAsJsonArray("waits"))
        .hasSize(2)
        .contains(
            JsonParser.parseString(
                """
                {"node": "web-1", "thread": "pay", "lock": "b", "wants": "exclusive",
                 "blocker": {"node": "web-2", "thread": "refund"}, "behindWriter": false}
                """));

    cli.run("unlock", "a", "--yes").ok();
    cli.run("deadlocks").ok();
  }

  /** Has two nodes take "a" and "b" in opposite orders, and waits until the command shows it. */
  static void deadlock(Nodes nodes, Cli cli) {
    Phaser bothHoldOne = new Phaser(2);
    take(nodes.node("web-1"), "pay", "a", "b", bothHoldOne);
    take(nodes.node("web-2"), "refund", "b", "a", bothHoldOne);
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(() -> assertThat(cli.run("deadlocks").expect(1).out()).contains("Deadlock"));
  }

  private static void take(
      LockManager node, String thread, String first, String second, Phaser between) {
    Nodes.onThread(
        thread,
        () -> {
          node.getLock(first).lock();
          between.arriveAndAwaitAdvance();
          node.getLock(second).lock();
        });
  }
}
