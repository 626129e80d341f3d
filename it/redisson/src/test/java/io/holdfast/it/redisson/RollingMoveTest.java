package io.holdfast.it.redisson;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.api.RFencedLock;
import org.redisson.api.RedissonClient;
import redis.clients.jedis.RedisClient;

/** Three nodes add to a number in Redis by read and write, and are replaced one at a time. */
@ParameterizedClass
@EnumSource(Site.class)
class RollingMoveTest {
  private enum Release {
    REDISSON,
    INTEROP,
    HOLDFAST,
    HOLDFAST_WITH_DEFAULT_PREFIX
  }

  private record Node(Loops load, Runnable disconnect) {}

  private final Site site;
  private final String name = UUID.randomUUID().toString();
  private final String total = name + ":total";
  private final List<Node> nodes = new ArrayList<>();
  private final AtomicLong updates = new AtomicLong();
  private final AtomicLong lastToken = new AtomicLong();
  private final List<String> tokensOutOfOrder = new CopyOnWriteArrayList<>();
  private RedisClient data;

  RollingMoveTest(Site site) {
    this.site = site;
  }

  @BeforeEach
  void connect() {
    data = RedisClient.create(site.serverOf(total).address());
    data.set(total, "0");
  }

  @AfterEach
  void disconnect() {
    stopAll();
    data.close();
  }

  @Test
  void noUpdateIsLostOnTheWayToHoldfastOrOnTheWayBack() {
    for (int i = 0; i < 3; i++) {
      nodes.add(start(Release.REDISSON));
    }
    nodes.forEach(node -> node.load().awaitMore(5));

    rollOut(Release.INTEROP);
    rollOut(Release.HOLDFAST);
    rollOut(Release.INTEROP);
    rollOut(Release.REDISSON);

    stopAll();
    assertThat(Long.parseLong(data.get(total))).isEqualTo(updates.get());
    assertThat(tokensOutOfOrder).isEmpty();
  }

  /** The mistake that the manual warns of, which also shows that the check above can fail. */
  @Test
  void turningInteropOffWithoutKeepingThePrefixLosesUpdates() {
    nodes.add(start(Release.INTEROP));
    nodes.add(start(Release.HOLDFAST_WITH_DEFAULT_PREFIX));
    nodes.forEach(node -> node.load().awaitMore(100));

    stopAll();
    assertThat(Long.parseLong(data.get(total))).isLessThan(updates.get());
  }

  /** Each new node starts before an old one stops, and every node must make progress throughout. */
  private void rollOut(Release release) {
    for (int i = 0; i < 3; i++) {
      nodes.add(start(release));
      nodes.forEach(node -> node.load().awaitMore(5));
      stop(nodes.remove(0));
    }
  }

  private Node start(Release release) {
    if (release == Release.REDISSON) {
      RedissonClient redisson = site.redisson();
      RFencedLock lock = redisson.getFencedLock(name);
      return new Node(
          new Loops(2, () -> update(lock::lockAndGetToken, lock)), () -> Site.close(redisson));
    }
    LockManager locks =
        site.holdfast(
            switch (release) {
              case INTEROP -> Site.TOKENS;
              case HOLDFAST -> Map.of("holdfast.prefix", "none");
              default -> Map.of();
            });
    DistributedLock lock = locks.getLock(name);
    return new Node(new Loops(2, () -> update(lock::lockAndGetToken, lock)), locks::close);
  }

  private void update(LongSupplier lockAndGetToken, Lock lock) throws InterruptedException {
    long token = lockAndGetToken.getAsLong();
    try {
      long before = lastToken.getAndSet(token);
      if (before >= token) {
        tokensOutOfOrder.add(token + " after " + before + " from " + lock.getClass().getName());
      }
      long read = Long.parseLong(data.get(total));
      Thread.sleep(1);
      data.set(total, Long.toString(read + 1));
      updates.incrementAndGet();
    } finally {
      lock.unlock();
    }
  }

  private void stopAll() {
    while (!nodes.isEmpty()) {
      stop(nodes.remove(0));
    }
  }

  private static void stop(Node node) {
    try {
      node.load().close();
    } finally {
      node.disconnect().run();
    }
  }
}
