package io.holdfast.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import io.holdfast.LockManager;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class WatchTest {
  private static final String CLEAR = "\033[2J";

  @AutoClose private final RedisServer redis = RedisServer.start();
  @AutoClose private final Nodes nodes = new Nodes(redis.url());
  private final LockManager web = nodes.node("web-1");
  private final Cli cli = Cli.at(redis.url());

  @Test
  void itShowsNewLocksAlsoAfterAnOutage() {
    try (Relay relay = Relay.to(redis);
        Running watch = Cli.at(relay.url()).start("watch", "order:", "--interval", "100ms")) {
      watch.awaitText("No locks");
      relay.refuse();
      watch.awaitText("Trying again");
      web.getLock("other").lock();
      web.getLock("order:42").lock();
      relay.heal();
      watch.awaitText("order:42");

      assertThat(watch.out()).doesNotContain("other", "\033");
    }
  }

  @Test
  void onATerminalItRedraws() {
    try (Running watch = cli.onTerminal().start("watch")) {
      watch.awaitText("No locks");
      web.getLock("order:42").lock();
      watch.awaitText("order:42");

      assertThat(watch.out()).containsSubsequence(CLEAR, "No locks", CLEAR, "order:42");
    }
  }

  @Test
  void jsonIsALineForEachRefreshAndItEndsWithItsReader() {
    web.getLock("order:42").lock();

    Result result = cli.bash("\"$JAVA\" -jar \"$JAR\" watch --json --interval 100ms | head -n 2");

    assertThat(result.ok().out().lines())
        .hasSize(2)
        .allMatch(line -> JsonParser.parseString(line).getAsJsonArray().size() == 1);
  }

  @Test
  void itFailsIfTheFirstReadingDoes() {
    redis.stop();

    assertThat(cli.run("watch").failure(3)).contains("Cannot connect");
  }
}
