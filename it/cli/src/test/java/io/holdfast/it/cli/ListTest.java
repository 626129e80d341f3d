package io.holdfast.it.cli;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonObject;
import io.holdfast.LockManager;
import io.holdfast.testing.RedisServer;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class ListTest {
  @AutoClose private final RedisServer redis = RedisServer.start();
  @AutoClose private final Nodes nodes = new Nodes(redis.url());
  private final LockManager web = nodes.node("web-1");
  private final Cli cli = Cli.at(redis.url());

  @Test
  void withNoLocksItSaysWhereItLooked() {
    assertThat(cli.run("list").ok().out()).contains("No locks", redis.url(), "'holdfast:'");
    assertThat(cli.run("list", "--json").ok().out()).isEqualToIgnoringNewLines("[]");
  }

  @Test
  void theTableHasAnAlignedRowForEachHolder() {
    web.getLock("a-long-name:42").lock();
    web.getReadWriteLock("注文").readLock().lock();
    nodes.node("another-node").getReadWriteLock("注文").readLock().lock();

    List<String> lines = cli.run("list").ok().out().lines().toList();

    assertThat(lines.get(0)).matches("LOCK +HOLDER +NODE +THREAD +AGE +LEASE LEFT +WAITERS.*");
    assertThat(lines.get(1))
        .matches("a-long-name:42  exclusive  web-1 +main +[\\d.]+s +[\\d.]+s +0");
    assertThat(lines.get(1).indexOf("main")).isEqualTo(lines.get(0).indexOf("THREAD"));
    // Each of the two characters takes two columns.
    assertThat(lines.subList(2, 4))
        .allMatch(row -> row.startsWith("注文") && row.contains("shared"))
        .allMatch(row -> row.indexOf("main") + 2 == lines.get(0).indexOf("THREAD"));
  }

  @Test
  void jsonHasTheMembersOfLockInfo() {
    web.getLock("order:42").lock();

    JsonObject lock =
        cli.run("--json", "list").ok().json().getAsJsonArray().get(0).getAsJsonObject();

    assertThat(lock.keySet()).containsExactly("name", "holders", "waiters");
    JsonObject holder = lock.getAsJsonArray("holders").get(0).getAsJsonObject();
    assertThat(holder.get("node").getAsString()).isEqualTo("web-1");
    assertThat(holder.get("thread").getAsString()).isEqualTo("main");
    assertThat(Instant.parse(holder.get("since").getAsString()))
        .isEqualTo(web.list("", 1).get(0).holders().get(0).since());
    assertThat(holder.get("remainingMillis").getAsLong()).isBetween(1L, 30_000L);
    assertThat(holder.get("exclusive").getAsBoolean()).isTrue();
  }

  @Test
  void waitersArePlacesInTheQueueAndItSaysSo() {
    web.getLock("busy").lock();
    LockManager other = nodes.node("web-2");
    for (int i = 0; i < 3; i++) {
      Nodes.onThread("caller", () -> other.getLock("busy").lock());
    }
    await().until(() -> other.list("", 1).get(0).waiters() == 3);

    assertThat(cli.run("list").ok().out())
        .containsPattern("(?m)^busy .* 1$")
        .contains("QUEUE PLACES", "share one place");
    assertThat(cli.run("list", "--help").ok().out()).contains("share one place");
  }

  @Test
  void onlyAListThatIsCutSaysSo() {
    Stream.of("a", "b", "c").forEach(name -> web.getLock(name).lock());

    assertThat(cli.run("list", "--limit", "3").ok().out()).doesNotContain("cut");
    assertThat(cli.run("list", "--limit", "2").ok().out()).contains("cut at 2 locks");
    Result json = cli.run("list", "--limit=2", "--json").expect(0);
    assertThat(json.names()).hasSize(2);
    assertThat(json.err()).contains("cut at 2 locks");
    assertThat(cli.run("list", "--limit=2147483647", "--json").ok().names()).hasSize(3);
  }

  @Test
  void theDefaultLimitIsAThousand() {
    for (int i = 0; i < 1_001; i++) {
      web.getLock("n" + i).lock();
    }

    Result result = cli.run("list", "--json").expect(0);

    assertThat(result.names()).hasSize(1_000).isSorted();
    assertThat(result.err()).contains("cut");
  }

  @Test
  void aHundredThousandLocksAreReadInSmallSteps() {
    IntStream.range(0, 100_000)
        .mapToObj(i -> web.getLock("n" + i).withLease(ofMinutes(5)).acquireAsync(ofMinutes(1)))
        .toList()
        .forEach(CompletableFuture::join);
    redis.call(Jedis::configResetStat);

    assertThat(cli.run("list", "--limit=100000", "--json").ok().names())
        .hasSize(100_000)
        .doesNotHaveDuplicates();

    String commands = redis.call(jedis -> jedis.info("commandstats"));
    assertThat(commands)
        .doesNotContain("cmdstat_keys")
        .containsPattern("cmdstat_scan:calls=\\d{2}");
    assertThat(commands).containsPattern("cmdstat_evalsha:calls=\\d{4}");
  }

  @Test
  void thePrefixIsPlainText() {
    Stream.of("a*1", "ab", "@pom.xml", "-x").forEach(name -> web.getLock(name).lock());

    assertThat(cli.run("list", "a*", "--json").ok().names()).containsExactly("a*1");
    assertThat(cli.run("list", "@pom.xml", "--json").ok().names()).containsExactly("@pom.xml");
    assertThat(cli.run("list", "--json", "--", "-x").ok().names()).containsExactly("-x");
  }

  @Test
  void controlCharactersAreEscaped() {
    String name = "a\033[2J\n\u009b\u202e\u2028\177@|red b|@%s";
    Nodes.onThread("t\r\u2066", () -> nodes.node("n\u202e").getLock(name).lock());
    await().until(() -> web.getLock(name).isLocked());

    String table = cli.run("list").ok().out();
    Result json = cli.run("list", "--json").ok();

    assertThat(table)
        .contains("a\\u001b[2J\\u000a\\u009b\\u202e\\u2028\\u007f@|red b|@%s")
        .contains("n\\u202e", "t\\u000d\\u2066");
    assertThat(table + json.out()).matches("[ -~\n]*");
    assertThat(json.names()).containsExactly(name);
  }

  @Test
  void thereIsColourOnlyOnATerminalThatWantsIt() {
    web.getLock("a").lock();

    assertThat(cli.onTerminal().run("list").ok().out()).contains("\033[1mLOCK");
    assertThat(cli.run("list").ok().out()).doesNotContain("\033");
    assertThat(cli.onTerminal().variable("NO_COLOR", "1").run("list").ok().out())
        .contains("LOCK")
        .doesNotContain("\033");
    assertThat(cli.onTerminal().run("list", "--json").ok().names()).containsExactly("a");
  }
}
