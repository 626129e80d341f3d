package io.holdfast.internal.store.memory;

import static io.holdfast.internal.store.Requests.done;
import static io.holdfast.internal.store.Requests.failure;
import static io.holdfast.internal.store.Requests.holders;
import static io.holdfast.internal.store.Requests.join;
import static io.holdfast.internal.store.Requests.release;
import static io.holdfast.internal.store.Requests.request;
import static io.holdfast.internal.store.Requests.ticket;
import static io.holdfast.internal.store.Requests.token;
import static io.holdfast.internal.store.Requests.tryLock;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.ManualClock;
import io.holdfast.internal.store.Requests;
import io.holdfast.internal.store.Store;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What is particular to memory. {@link ProtocolTest} covers the protocol. */
class MemoryStoreTest {
  private final ManualClock clock = new ManualClock();
  private final MemoryTable table = new MemoryTable(clock::micros, new MemoryTokens());

  private static MemoryStore open(String name, String client) {
    return new MemoryStore(name, client, new Inbox(), true);
  }

  @Test
  void storesShareLocksByNameUnlessItIsEmpty() {
    try (Store a = open("by-name", "a");
        Store b = open("by-name", "b");
        Store other = open("by-other-name", "c");
        Store private1 = open("", "d");
        Store private2 = open("", "e")) {
      token(tryLock(a, "a:1"));
      token(tryLock(private1, "d:1"));
      assertThat(holders(b)).containsExactly("a:1");
      assertThat(holders(other)).isEmpty();
      assertThat(holders(private2)).isEmpty();
      done(release(a, "a:1"));
    }
  }

  @Test
  void aHoldOutlivesItsStoreAndTokensOutliveTheTable() {
    long before;
    try (Store a = open("outlive", "a")) {
      before = token(tryLock(a, "a:1"));
    }
    try (Store b = open("outlive", "b")) {
      assertThat(done(release(b, "a:1"))).isTrue();
    }
    try (Store c = open("outlive", "c")) {
      assertThat(token(tryLock(c, "c:1"))).isGreaterThan(before).isLessThan(1L << 53);
      done(release(c, "c:1"));
    }
  }

  @Test
  void aClosedStoreRefusesAndLetsGoOfItsListener() {
    Inbox inbox = new Inbox();
    WeakReference<Inbox> listener = new WeakReference<>(inbox);
    Store store = new MemoryStore(table, "a", inbox, true);
    token(tryLock(store, "a:1"));
    ticket(join(store, "a:2"));
    store.close();
    inbox = null;
    assertThat(failure(tryLock(store, "a:3")).worthRetrying()).isFalse();
    await()
        .until(
            () -> {
              System.gc();
              return listener.get() == null;
            });
  }

  @Test
  void aTableIsUnusedOnceItHasNoClientAndItsLocksHaveExpired() {
    try (Store store = new MemoryStore(table, "a", new Inbox(), true)) {
      assertThat(table.isUnused()).isFalse();
      token(tryLock(store, "a:1"));
    }
    assertThat(table.isUnused()).isFalse();
    clock.skipMicros(31_000_000);
    assertThat(table.isUnused()).isTrue();
  }

  @Test
  void namesThatExpireUnreleasedAreForgotten() {
    Store store = new MemoryStore(table, "a", new Inbox(), true);
    for (int i = 0; i < 10_000; i++) {
      token(store.acquire(request("n" + i, "a:" + i, 1, false), Store.Io.CALLER));
      clock.skipMicros(1_000_000);
    }
    assertThat(table.size()).isLessThan(100);
  }

  @Test
  void listenersAreCalledWithNoLockHeld() {
    List<Boolean> locked = new ArrayList<>();
    Listener listener =
        (Listener)
            Proxy.newProxyInstance(
                Listener.class.getClassLoader(),
                new Class<?>[] {Listener.class},
                (proxy, method, arguments) -> locked.add(Thread.holdsLock(table)));
    Store store = new MemoryStore(table, "a", listener, true);
    token(tryLock(store, "a:1"));
    ticket(join(store, "a:2"));
    done(store.evict(Requests.NAME, List.of("a:1")));
    assertThat(locked).containsExactly(false, false);
  }
}
