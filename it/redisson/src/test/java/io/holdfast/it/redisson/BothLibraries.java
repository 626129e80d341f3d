package io.holdfast.it.redisson;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.LockManager;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;

/** Runs its subclasses on each site, with a Redisson client and two managers in interop mode. */
@ParameterizedClass
@EnumSource(Site.class)
abstract class BothLibraries {
  /** Well short of a lease, for which a Redisson waiter sleeps unless it is woken. */
  static final Duration PATIENCE = Duration.ofSeconds(15);

  static RedissonClient redisson;
  static LockManager locks;
  static LockManager otherLocks;

  @Parameter Site site;
  final String name = UUID.randomUUID().toString();

  @BeforeParameterizedClassInvocation
  static void connect(Site site) {
    assertThat(Redisson.class.getProtectionDomain().getCodeSource().getLocation().getPath())
        .endsWith("redisson-" + System.getProperty("redisson.version") + ".jar");
    redisson = site.redisson();
    locks = site.holdfast(Site.INTEROP);
    otherLocks = site.holdfast(Site.INTEROP);
  }

  @AfterParameterizedClassInvocation
  static void disconnect() {
    locks.close();
    otherLocks.close();
    Site.close(redisson);
  }

  /** Another thread waits for the lock, and releases it as soon as it has it. */
  @SuppressWarnings("LockNotBeforeTry") // Nothing happens in between.
  static CompletableFuture<Void> passThrough(Lock lock) {
    return Loops.inThread(
        () -> {
          lock.lock();
          lock.unlock();
        });
  }

  static void assertEnds(CompletableFuture<?> future) throws Exception {
    future.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  static void eventually(Callable<Boolean> condition) {
    await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).until(condition);
  }

  /** The channels with this test's name in them that somebody subscribes to. */
  List<String> channels() {
    String pattern = "*" + name + "*";
    return site.servers().stream()
        .flatMap(
            server ->
                server.call(
                    redis ->
                        server.info("redis_version").startsWith("6.")
                            ? redis.pubsubChannels(pattern).stream()
                            : Stream.concat(
                                redis.pubsubChannels(pattern).stream(),
                                redis.pubsubShardChannels(pattern).stream())))
        .toList();
  }

  /** Returns once a Redisson waiter has subscribed, tried again, and had time to fall asleep. */
  void awaitSleepingRedisson() {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .during(Duration.ofMillis(50))
        .until(() -> !channels().isEmpty());
  }
}
