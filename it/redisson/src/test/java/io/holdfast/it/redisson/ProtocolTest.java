package io.holdfast.it.redisson;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.RedisStores;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.Term;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.api.RLock;
import org.redisson.client.codec.LongCodec;

/** Drives the store itself, to see what the engine's polling and retries would hide. */
@SuppressWarnings("LockNotBeforeTry") // Each test has a name of its own to leave locked.
class ProtocolTest extends BothLibraries {
  private static final String ID = "client:1";

  private final List<String> heard = new CopyOnWriteArrayList<>();
  private Store store;

  @BeforeEach
  void open() {
    Settings settings = Settings.from(site.settings(Site.INTEROP));
    store = RedisStores.open(settings, settings.endpoints(), null, "client", new Ear());
    eventually(store::pushes);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAIN", "BOTH_WRITE", "REDISSON_READS"})
  void redissonsReleaseIsHeard(Kind kind) {
    RLock theirs = kind.of(redisson, name);
    // The subscription is made in the background, so the first releases may come too early.
    eventually(
        () -> {
          theirs.lock();
          assertThat(acquire(ID, 0)).isInstanceOf(Answer.Queued.class);
          theirs.unlock();
          return heard.contains("changed " + name);
        });
  }

  @Test
  void whenHoldfastMakesWayItsFirstWaiterIsToldToPoll() throws Exception {
    acquire(ID, 0);
    acquire("client:2", 0);
    CompletableFuture<Void> waiter = passThrough(redisson.getLock(name));
    awaitSleepingRedisson();

    store.release(new Release(name, ID, false, 0), Io.CALLER).join();

    assertEnds(waiter);
    eventually(() -> heard.contains("hint client:2"));
    eventually(() -> acquire("client:2", 0) instanceof Answer.Granted);
  }

  /** On this channel, 0 wakes one waiter of each client and 1 wakes them all. */
  @Test
  void aHandOffDoesNotWakeEveryRedissonWaiter() {
    List<Long> messages = new CopyOnWriteArrayList<>();
    // Subscribed by pattern, so that Holdfast sees no waiter to make way for.
    redisson
        .getPatternTopic("redisson_lock__channel:*" + name + "*", LongCodec.INSTANCE)
        .addListener(Long.class, (pattern, channel, message) -> messages.add(message));
    acquire(ID, 0);
    acquire("client:2", 0);

    store.release(new Release(name, ID, false, 0), Io.CALLER).join();

    eventually(() -> messages.contains(0L));
    assertThat(messages).containsOnly(0L);
  }

  @Test
  void aBarredIdStaysBarredWithoutBlockingRedisson() {
    RLock theirs = redisson.getLock(name);
    store.release(new Release(name, ID, true, 30_000), Io.CALLER).join();
    assertThat(theirs.tryLock()).isTrue();
    store.release(new Release(name, "client:2", true, 30_000), Io.CALLER).join();
    theirs.unlock();

    assertThat(acquire(ID, 0)).isInstanceOf(Answer.Busy.class);
    assertThat(acquire("client:2", 0)).isInstanceOf(Answer.Busy.class);
    assertThat(theirs.isLocked()).isFalse();
    assertThat(acquire("client:3", 0)).isInstanceOf(Answer.Granted.class);
  }

  @Test
  void aRedissonWaiterLearnsThatAReleasedHoldEndsAtItsFloor() throws Exception {
    acquire(ID, 700);
    CompletableFuture<Void> waiter = passThrough(redisson.getLock(name));
    awaitSleepingRedisson();

    store.release(new Release(name, ID, false, 0), Io.CALLER).join();

    assertEnds(waiter);
  }

  @Test
  void aRedissonWriterLearnsThatOnlyAShortReadIsLeft() throws Exception {
    acquire(ID, Request.SHARED, new Term(30_000, false, 0));
    acquire("client:2", Request.SHARED, new Term(700, true, 0));
    CompletableFuture<Void> writer = passThrough(redisson.getReadWriteLock(name).writeLock());
    awaitSleepingRedisson();

    store.release(new Release(name, ID, false, 0), Io.CALLER).join();

    assertEnds(writer);
  }

  @Test
  void aBarDoesNotKeepTheKeyOfAShortHoldForLong() {
    acquire(ID, Request.EXCLUSIVE, new Term(2_000, true, 0));
    store.release(new Release(name, "client:2", true, 30_000), Io.CALLER).join();

    assertThat(redisson.getLock(name).remainTimeToLive()).isLessThanOrEqualTo(Store.SESSION_MILLIS);
  }

  private Answer acquire(String id, long atLeastMillis) {
    return acquire(id, Request.EXCLUSIVE, new Term(30_000, false, atLeastMillis));
  }

  private Answer acquire(String id, int limit, Term term) {
    Owner owner = new Owner("node", "thread");
    Request request = new Request(name, id, limit, term, owner, true, null, false, 0);
    return store.acquire(request, Io.CALLER).join();
  }

  private final class Ear implements Listener {
    @Override
    public void handed(String id, Answer.Granted grant, long stamp) {}

    @Override
    public void hint(String id) {
      heard.add("hint " + id);
    }

    @Override
    public void changed(String changed) {
      heard.add("changed " + changed);
    }

    @Override
    public void evicted(String id) {}

    @Override
    public void missed() {}
  }
}
