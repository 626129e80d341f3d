package io.holdfast.it.redisson;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.redisson.api.RFencedLock;

class TokensTest extends BothLibraries {
  private final List<Long> tokens = Collections.synchronizedList(new ArrayList<>());

  @Test
  void tokensRiseAcrossBothLibrariesUnderContention() {
    RFencedLock theirs = redisson.getFencedLock(name);
    try (LockManager one = site.holdfast(Site.TOKENS);
        LockManager two = site.holdfast(Site.TOKENS);
        Loops a = new Loops(2, () -> note(theirs::lockAndGetToken, theirs));
        Loops b = new Loops(3, () -> note(one.getLock(name)));
        Loops c = new Loops(3, () -> note(two.getLock(name)))) {
      for (int i = 0; i < 5; i++) {
        List.of(a, b, c).forEach(loops -> loops.awaitMore(5));
      }
    }
    assertRising();
  }

  @Test
  void tokensPassARedissonCounterThatIsAheadOfTheClock() throws Exception {
    site.serverOf(name)
        .call(redis -> redis.set("redisson_lock_token:{" + name + "}", "4000000000000000"));
    RFencedLock theirs = redisson.getFencedLock(name);
    try (LockManager fenced = site.holdfast(Site.TOKENS)) {
      for (int i = 0; i < 3; i++) {
        note(theirs::lockAndGetToken, theirs);
        note(fenced.getLock(name));
      }
    }
    assertRising();
  }

  @Test
  void withoutTheSettingNoCounterIsMadeForRedisson() throws Exception {
    try (LockHandle held = locks.getLock(name).acquire(PATIENCE)) {
      assertThat(held.token()).isPositive();
    }
    String counter = "redisson_lock_token:{" + name + "}";
    assertThat(site.serverOf(name).<Boolean>call(redis -> redis.exists(counter))).isFalse();
  }

  private void note(DistributedLock lock) {
    note(lock::lockAndGetToken, lock);
  }

  private void note(LongSupplier lockAndGetToken, Lock lock) {
    tokens.add(lockAndGetToken.getAsLong());
    lock.unlock();
  }

  private void assertRising() {
    for (int i = 1; i < tokens.size(); i++) {
      assertThat(tokens.get(i)).isGreaterThan(tokens.get(i - 1));
    }
  }
}
