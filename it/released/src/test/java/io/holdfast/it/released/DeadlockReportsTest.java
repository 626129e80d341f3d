package io.holdfast.it.released;

import static io.holdfast.it.released.Version.NEW;
import static io.holdfast.it.released.Version.OLD;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/**
 * New nodes find a deadlock between their JVMs, and an old node works on beside what they store.
 */
class DeadlockReportsTest extends BothVersions {
  private static final byte[] REPORTS = "holdfast:\u00ffwaits".getBytes(ISO_8859_1);

  @Test
  void anOldNodeNeitherListsTheReportsNorLosesItsPlaceInTheQueue() {
    Node old = node(OLD);
    Node logging = node(NEW);
    try (Node refusing = Node.start(NEW, redis.url(), "holdfast.deadlocks=refuse")) {
      logging.call("one", "lock plain:a");
      refusing.call("two", "lock plain:b");
      CompletableFuture<String> bystander = old.send("three", "lock plain:b");
      old.awaitWaiters("plain:b", 1);
      CompletableFuture<String> survivor = logging.send("one", "lock plain:b");
      Node.await().until(() -> redis.call(jedis -> jedis.exists(REPORTS)));

      assertThat(old.ask("list ")).isEqualTo("a=NEW/one/exclusive b=NEW/two/exclusive");
      assertThatThrownBy(() -> refusing.call("two", "lock plain:a"))
          .hasMessageContaining("io.holdfast.LockDeadlockException")
          .hasMessageContaining("NEW (thread two) waits for lock 'a', held by NEW (thread one)");

      refusing.call("two", "unlock plain:b");
      bystander.join();
      old.call("three", "unlock plain:b");
      survivor.join();
      Node.await().until(() -> !redis.call(jedis -> jedis.exists(REPORTS)));
    }
  }
}
