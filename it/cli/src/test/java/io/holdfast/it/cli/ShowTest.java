package io.holdfast.it.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.holdfast.DistributedLock;
import io.holdfast.LockManager;
import io.holdfast.testing.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ShowTest {
  @AutoClose private final RedisServer redis = RedisServer.start();
  @AutoClose private final Nodes nodes = new Nodes(redis.url());
  private final LockManager web = nodes.node("web-1");
  private final Cli cli = Cli.at(redis.url());

  @Test
  void itShowsTheHoldersAndTheQueueInOrder() {
    web.getReadWriteLock("doc").readLock().lock();
    enqueue("editor", nodes.node("web-3").getReadWriteLock("doc").writeLock(), 1);
    enqueue("viewer", nodes.node("web-2").getReadWriteLock("doc").readLock(), 2);

    assertThat(cli.run("show", "doc").ok().out())
        .containsPattern("doc +shared +web-1 +main")
        .containsPattern("1 +exclusive +web-3 +editor\n2 +read +web-2 +viewer");
    JsonObject json = cli.run("show", "doc", "--json").ok().json().getAsJsonObject();
    assertThat(json.get("waiters").getAsInt()).isEqualTo(2);
    assertThat(json.get("queue"))
        .isEqualTo(
            JsonParser.parseString(
                """
                [{"node": "web-3", "thread": "editor", "wants": "exclusive"},
                 {"node": "web-2", "thread": "viewer", "wants": "read"}]
                """));
  }

  @Test
  void aFreeLockIsNoFinding() {
    assertThat(cli.run("show", "doc").ok().out()).contains("'doc'", "is free");
    assertThat(
            cli.run("show", "doc", "--json")
                .ok()
                .json()
                .getAsJsonObject()
                .getAsJsonArray("holders"))
        .isEmpty();
  }

  @Test
  void aReservationShowsItsOwnerButNotItsKey() {
    String key = web.getLock("doc").tryReserve("ada", Duration.ofMinutes(90)).orElseThrow().key();

    assertThat(cli.run("show", "doc").ok().out())
        .containsPattern("ada .* 1h29m")
        .doesNotContain(key);
  }

  @Test
  void aKeyThatIsNotHoldfastsIsNeitherFreeNorGivenAHolder() {
    redis.call(admin -> admin.set("holdfast:doc", "data"));

    assertThat(cli.run("show", "doc").ok().out()).contains("did not write");
    JsonObject json = cli.run("show", "doc", "--json").ok().json().getAsJsonObject();
    assertThat(json.get("foreign").getAsBoolean()).isTrue();
    assertThat(json.getAsJsonArray("holders")).isEmpty();
  }

  @Test
  void aNameThatTheLocaleGarblesIsNeverCalledFree() {
    web.getLock("café").lock();
    Cli posix = cli.variable("LC_ALL", "C");

    assertThat(cli.run("show", "café").ok().out()).contains("web-1");
    assertThat(posix.run("show", "café").all()).containsAnyOf("LC_ALL=C.UTF-8", "web-1");
    assertThat(posix.run("list", "--json").ok().names()).containsExactly("café");
  }

  private void enqueue(String thread, DistributedLock lock, int place) {
    Nodes.onThread(thread, lock::lock);
    await().until(() -> web.list("", 1).get(0).waiters() == place);
  }
}
