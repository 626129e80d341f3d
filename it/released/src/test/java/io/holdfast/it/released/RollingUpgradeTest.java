package io.holdfast.it.released;

import static io.holdfast.it.released.Version.NEW;
import static io.holdfast.it.released.Version.OLD;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Three busy nodes are replaced one by one, and then put back. */
class RollingUpgradeTest {
  private static final int NODES = 3;
  private static final int HOLDS_PER_PHASE = 10;

  private final RedisServer redis = RedisServer.start();
  private final Referee referee = new Referee();
  private final List<Load> loads = new ArrayList<>();

  @AfterEach
  void stop() {
    loads.forEach(Load::close);
    redis.close();
  }

  @Test
  void everyKindOfLockHoldsThroughAnUpgradeAndARollBack() {
    for (int i = 0; i < NODES; i++) {
      loads.add(start(OLD));
    }
    runPhase();
    for (Version version : List.of(NEW, OLD)) {
      for (int i = 0; i < NODES; i++) {
        loads.get(i).finish();
        loads.set(i, start(version));
        runPhase();
      }
    }
    loads.forEach(Load::finish);

    assertThat(referee.fouls()).isEmpty();
    Node.await()
        .untilAsserted(
            () ->
                assertThat(keys())
                    .isNotEmpty()
                    .allMatch(key -> key.startsWith("holdfast:\u00fftoken:")));
  }

  @Test
  void theRefereeCatchesNodesThatDoNotShareTheirLocks() {
    loads.add(start(OLD));
    loads.add(start(NEW, "holdfast.prefix=elsewhere:"));

    Node.await()
        .untilAsserted(() -> assertThat(referee.fouls()).containsOnlyKeys(Referee.Foul.values()));
  }

  private Load start(Version version, String... settings) {
    return new Load(Node.start(version, redis.url(), settings), referee);
  }

  private void runPhase() {
    loads.forEach(Load::resetProgress);
    loads.forEach(load -> load.awaitProgress(HOLDS_PER_PHASE));
    assertThat(referee.fouls()).isEmpty();
  }

  private List<String> keys() {
    return redis.call(jedis -> jedis.keys(new byte[] {'*'})).stream()
        .map(key -> new String(key, ISO_8859_1))
        .toList();
  }
}
