package io.holdfast.it.released;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testing.RedisServer;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * One Redis, with a node of each version, for all the tests of a class.
 *
 * <p>Throughout this suite the nodes lock in code, on a standalone Redis. So it does not compare
 * the versions in a CDI container or on another topology.
 */
abstract class BothVersions {
  /** Runs a test with the old version in the first role, and again with the new. */
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest(name = "{0} first")
  @EnumSource(Version.class)
  @Execution(ExecutionMode.CONCURRENT)
  @interface BothWays {}

  private static final AtomicInteger TESTS = new AtomicInteger();
  private static final Map<Version, Node> NODES = new EnumMap<>(Version.class);
  static RedisServer redis;

  /** This test's own name for a lock, and for the thread that takes it on each node. */
  final String name = "test" + TESTS.incrementAndGet() + ".";

  @BeforeAll
  static void start() {
    redis = RedisServer.start();
    for (Version version : Version.values()) {
      NODES.put(version, Node.start(version, redis.url()));
    }
  }

  @AfterAll
  static void stop() {
    NODES.values().forEach(Node::close);
    redis.close();
  }

  static Node node(Version version) {
    return NODES.get(version);
  }

  long token(String answer) {
    return Node.tokens(answer).get(name);
  }

  /** Asserts that a thread that holds nothing cannot take the lock. */
  void assertBusy(Node node, String lock) {
    assertThat(node.call(name + "outsider", "tryLock " + lock))
        .as("%s takes %s", node, lock)
        .isEqualTo("false");
  }

  void awaitKeyGone() {
    Node.await().until(() -> !redis.call(jedis -> jedis.exists("holdfast:" + name)));
  }
}
