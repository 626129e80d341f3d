package io.holdfast.internal.store.memory;

import static io.holdfast.internal.store.Requests.NAME;

import io.holdfast.internal.store.ManualClock;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Scripts;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Turns the steps of a property into commands that fit the present lock, for a {@link StorePair}.
 */
final class Commands {
  private static final long[] LEASES = {1, 300, 2_000, 4_000, 30_000};
  private static final long[] PAUSES = {1, 299, 300, 1_000, 2_000, 3_999, 4_000, 4_001, 31_000};

  enum Op {
    ACQUIRE,
    DOWNGRADE,
    HEARTBEAT,
    ACQUIRE_ALL,
    /** For longer than a session, only one waiter sends heartbeats. */
    OUTLAST,
    /** A new waiter's first heartbeat comes after its session has ended. */
    LAPSE,
    LEAVE,
    RENEW,
    RENEW_IN_BATCH,
    EXTEND_RESERVATION,
    RELEASE,
    ADOPT,
    EVICT,
    /** An earlier request arrives again, or late. */
    REPLAY,
    PAUSE,
    TICK
  }

  /** An operation, and the seed from which its arguments are drawn. */
  record Step(Op op, int seed) {}

  private final StorePair stores;
  private final ManualClock clock;
  private final Map<String, Request> requests;
  private final List<Runnable> sent = new ArrayList<>();
  private long[] tombstoneLengths = LEASES;
  private boolean mixCounts;
  private boolean preferReaders;
  private Random random;

  Commands(StorePair stores) {
    this.stores = stores;
    clock = stores.clock;
    requests = stores.requests;
  }

  void useTombstonesOf(long millis) {
    tombstoneLengths = new long[] {millis};
  }

  /** Most requests are then for a semaphore, with any count, and most of those may mix. */
  void mixCounts() {
    mixCounts = true;
  }

  void preferReaders() {
    preferReaders = true;
  }

  void perform(Step step) {
    // A request that waits for a moment uses up a ticket, which only a stopped clock would show.
    clock.skipMicros(stores.crowded ? 1 : 0);
    random = new Random(step.seed() * 0x9E3779B97F4A7C15L + sent.size());
    switch (requests.isEmpty() ? Op.ACQUIRE : step.op()) {
      case ACQUIRE -> acquire(newRequest(anyLimit(), null));
      case DOWNGRADE -> acquire(newRequest(Request.SHARED, anyId()));
      case HEARTBEAT -> acquire(again(requests.get(anyId()), true));
      case ACQUIRE_ALL -> acquireAll(Scripts.clientOf(anyId()));
      case OUTLAST -> outlast(requests.get(anyId()));
      case LAPSE -> lapse(again(newRequest(anyLimit(), null), true));
      case LEAVE -> acquire(again(requests.get(anyId()), false));
      case RENEW -> renew(anyId(), anyTerm());
      case RENEW_IN_BATCH -> renewInBatch(anyId(), any(LEASES));
      case EXTEND_RESERVATION -> extendReservation(anyId(), any(LEASES));
      case RELEASE ->
          release(new Release(NAME, anyId(), oneIn(4), oneIn(10) ? any(tombstoneLengths) : 0));
      case ADOPT -> adopt(anyId());
      case EVICT -> evict(List.of(anyId(), anyId()));
      case REPLAY -> replay(oneIn(4) ? sent.size() : Math.min(sent.size(), 12));
      case PAUSE -> clock.skipMicros(any(PAUSES) * 1_000);
      case TICK -> clock.skipMicros(random.nextInt(1_500));
    }
    stores.compareStates();
  }

  private void send(Runnable command) {
    sent.add(command);
    command.run();
  }

  private void replay(int amongLast) {
    send(sent.get(sent.size() - 1 - random.nextInt(amongLast)));
  }

  private void acquire(Request request) {
    send(() -> stores.acquire(request));
  }

  /** A few of the client's latest ids, in any order and perhaps twice. */
  private void acquireAll(String client) {
    List<Request> own =
        requests.values().stream().filter(r -> Scripts.clientOf(r.id()).equals(client)).toList();
    List<Request> batch =
        Stream.generate(() -> own.get(own.size() - 1 - random.nextInt(Math.min(own.size(), 3))))
            .limit(1 + random.nextInt(3))
            .map(request -> again(request, !oneIn(10)))
            .toList();
    send(() -> stores.acquireAll(batch));
  }

  private void outlast(Request waiter) {
    for (int i = 0; i < 2; i++) {
      clock.skipMicros(2_500_000);
      List<Request> batch = List.of(again(waiter, true));
      send(() -> stores.acquireAll(batch));
    }
  }

  private void lapse(Request waiter) {
    acquire(waiter);
    clock.skipMicros((Store.SESSION_MILLIS + 1) * 1_000);
    List<Request> batch = List.of(again(waiter, true));
    send(() -> stores.acquireAll(batch));
  }

  private void renew(String id, Term term) {
    long token = stores.promises.token(id) - (oneIn(8) ? 1 : 0);
    Owner owner = new Owner("node", "renewer " + sent.size());
    send(() -> stores.renew(id, token, term, owner));
  }

  private void renewInBatch(String id, long leaseMillis) {
    long token = stores.promises.token(id) - (oneIn(8) ? 1 : 0);
    Owner owner = new Owner("node", "renewer " + sent.size());
    send(() -> stores.renewInBatch(id, token, leaseMillis, owner));
  }

  private void extendReservation(String id, long leaseMillis) {
    send(() -> stores.extendReservation(id, leaseMillis));
  }

  private void release(Release release) {
    send(() -> stores.release(release));
  }

  private void adopt(String id) {
    long token = stores.promises.token(id);
    long agreed = token + random.nextInt(5_000_000) - 1_000;
    send(() -> stores.adopt(id, token, agreed));
  }

  private void evict(List<String> ids) {
    send(() -> stores.evict(ids));
  }

  private Request newRequest(int limit, String downgradeOf) {
    String id =
        StorePair.CLIENTS.get(random.nextInt(StorePair.CLIENTS.size())) + ":" + requests.size();
    Owner owner = new Owner("node", "thread " + requests.size());
    return new Request(
        NAME,
        id,
        limit,
        anyTerm(),
        owner,
        !oneIn(4),
        downgradeOf,
        mixCounts && limit > Request.EXCLUSIVE && !oneIn(8),
        clock.millis());
  }

  private Request again(Request r, boolean join) {
    return new Request(
        NAME,
        r.id(),
        r.limit(),
        r.term(),
        r.owner(),
        join,
        r.downgradeOf(),
        r.mixesCounts(),
        clock.millis());
  }

  /** Mostly of the kind that the name is in use as, or there would be little but conflicts. */
  private int anyLimit() {
    if (preferReaders && !oneIn(30)) {
      return Request.SHARED;
    }
    if (mixCounts) {
      return oneIn(10) ? random.nextInt(2) : 2 + random.nextInt(3);
    }
    int present =
        stores.lock().holdings().isEmpty()
            ? -1
            : requests.get(stores.lock().holdings().get(0).id()).limit();
    if (stores.crowded && (present < 0 || oneIn(20))) {
      return new int[] {Request.SHARED, Request.EXCLUSIVE, 6}[random.nextInt(3)];
    }
    if (stores.crowded) {
      return present > Request.EXCLUSIVE ? present : oneIn(10) ? 1 : 0;
    }
    if (present < 0 || oneIn(8)) {
      return random.nextBoolean() ? Request.EXCLUSIVE : random.nextInt(4);
    }
    return present > Request.EXCLUSIVE ? present : Math.min(random.nextInt(3), 1);
  }

  private Term anyTerm() {
    return new Term(any(LEASES), oneIn(3), oneIn(6) ? any(LEASES) : 0);
  }

  /** A holder, or one of the latest ids. */
  private String anyId() {
    if (!stores.lock().holdings().isEmpty() && random.nextBoolean()) {
      return stores.lock().holdings().get(random.nextInt(stores.lock().holdings().size())).id();
    }
    List<String> ids = List.copyOf(requests.keySet());
    return ids.get(ids.size() - 1 - random.nextInt(Math.min(ids.size(), 6)));
  }

  private long any(long[] values) {
    return values[random.nextInt(values.length)];
  }

  private boolean oneIn(int n) {
    return random.nextInt(n) == 0;
  }
}
