package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MICRO;
import static io.holdfast.simulation.Time.MILLI;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.memory.BareTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One server: the in-memory store, which other tests hold to the Lua scripts. After every write it
 * copies the holders' deadlines to the {@link Ledger}.
 */
final class Redis {
  /** A failover takes at least this long, which is more than the clocks of such a run differ. */
  static final long SHORTEST_FAILOVER = 5 * MILLI;

  private static final long EPOCH_MICROS = 1_800_000_000_000_000L;

  private record Write(long time, Link link, Operation<?> operation) {}

  final int index;
  final String name;

  private final World world;
  private final long originMicros;
  private final Map<Link, Server> views = new LinkedHashMap<>();
  private final List<Write> writes = new ArrayList<>();
  private BareTable table;

  /** The checks' own view of the table. */
  private Server observer;

  private Write replaying;
  private long downUntil;

  Redis(World world, int index) {
    this.world = world;
    this.index = index;
    name = "redis" + (index + 1);
    // Tokens may fall if a server whose clock is behind loses its counter too.
    long mostSkew = world.plan.has(Fault.FAILOVER) ? 1_000 : 60_000_000;
    originMicros = EPOCH_MICROS + world.dice.nextLong(mostSkew);
    startEmpty();
  }

  private void startEmpty() {
    table = new BareTable(this::micros);
    observer = table.connect("checks", new Inbox(), false);
  }

  private long micros() {
    return originMicros + (isReplaying() ? replaying.time() : world.now()) / MICRO;
  }

  void attach(Link link) {
    views.put(link, table.connect(link.client, link.subscriber, !link.node.config.polls()));
  }

  boolean isDown() {
    return world.now() < downUntil;
  }

  /** Whether the table is being rebuilt, so that its messages are old ones. */
  boolean isReplaying() {
    return replaying != null;
  }

  /** Runs a request that has arrived, or a {@code copy} of one that has run already. */
  <T> T run(Link link, Operation<T> operation, long sent, boolean copy) {
    Lease lease = operation.lease();
    long heldUntil = lease == null ? Time.LONG_AGO : lease.expiryOn(index);
    T answer = Futures.resultOf(operation.body().apply(views.get(link)));
    world.log(
        name,
        copy
            ? "runs again {} {} on {}, sent {} us ago: {}"
            : "runs {} {} on {}, sent {} us ago: {}",
        operation.type(),
        operation.subject(),
        operation.name(),
        (world.now() - sent) / MICRO,
        describe(answer));
    if (operation.type() != Operation.Type.READ) {
      writes.add(new Write(world.now(), link, operation));
      if (answer instanceof Answer.Granted grant) {
        world.ledger.granted(lease, grant);
      }
      List<Lease> before = List.of(world.ledger.holders(index, operation.name()));
      publish(operation.name());
      noteNewHolders(operation.name(), before);
      world.store.ran(this, operation, answer, heldUntil, copy);
    }
    return answer;
  }

  /** The holders are in the order of their grants. */
  private void noteNewHolders(String lock, List<Lease> before) {
    List<Lease> holders = List.of(world.ledger.holders(index, lock));
    for (int i = 0; i < holders.size(); i++) {
      Lease lease = holders.get(i);
      if (!before.contains(lease)) {
        world.leaders.admitted(lease);
        if (lock.equals(Plan.SEMAPHORE)) {
          world.exclusion.admitted(lease, holders.subList(0, i));
        }
      }
    }
  }

  private static Object describe(Object answer) {
    if (answer instanceof Answer.Granted grant) {
      return List.of("granted", grant.token(), grant.lastToken());
    } else if (answer instanceof Answer.Queued) {
      return "queued";
    } else if (answer instanceof Answer.Busy) {
      return "busy";
    }
    if (answer instanceof Optional<?> found) {
      return found.isPresent();
    }
    return answer instanceof Boolean ? answer : "answered";
  }

  /** These holds are about to be forced open. */
  void evicting(List<String> ids) {
    if (!isReplaying()) {
      ids.forEach(id -> world.ledger.lease(id).breakPromise(index, world.now()));
    }
  }

  /** Comes back at the given time as a replica that lacks so many of the latest writes. */
  void failOver(int lostWrites, long backAt) {
    downUntil = Math.max(downUntil, backAt);
    List<Write> lost = writes.subList(Math.max(0, writes.size() - lostWrites), writes.size());
    world.log(
        name,
        "fails over, loses {} writes, and is back in {} ms",
        lost.size(),
        (backAt - world.now()) / MILLI);
    for (Write write : lost) {
      Lease lease = write.operation().lease();
      if (lease != null) {
        lease.breakPromise(index, world.now());
        lease.mayLinger = true;
      }
    }
    lost.clear();
    startEmpty();
    List.copyOf(views.keySet()).forEach(this::attach);
    for (Write write : writes) {
      replaying = write;
      Futures.resultOf(write.operation().body().apply(views.get(write.link())));
    }
    replaying = null;
    for (String lock : world.plan.names()) {
      // A lost write also takes with it the hand-offs that it made.
      List<String> kept =
          table.inspect(lock).holdings().stream().map(Snapshot.Holding::id).toList();
      for (Lease lease : world.ledger.holders(index, lock)) {
        if (!kept.contains(lease.id)) {
          lease.breakPromise(index, world.now());
        }
      }
      for (String id : kept) {
        Lease lease = world.ledger.lease(id);
        lease.broughtBack |= lease.expiryOn(index) <= world.now();
      }
      publish(lock);
    }
  }

  private void publish(String lock) {
    List<Snapshot.Holding> holdings = table.inspect(lock).holdings();
    List<Lease> holders = new ArrayList<>(holdings.size());
    for (Snapshot.Holding holding : holdings) {
      // A holder is alive through the whole millisecond of its deadline.
      long endMillis = micros() / 1_000 + holding.remaining().toMillis() + 1;
      Lease lease = world.ledger.lease(holding.id());
      lease.store(index, (endMillis * 1_000 - originMicros) * MICRO, world.now());
      holders.add(lease);
    }
    world.ledger.setHolders(index, lock, holders, world.now());
  }

  List<QueuedWaiter> queue(String lock) {
    return Futures.resultOf(observer.queue(lock));
  }

  Snapshot inspect(String lock) {
    return table.inspect(lock);
  }

  /** Whether no key is left, not even a tombstone or a report of blocked threads. */
  boolean isEmpty() {
    world.plan.names().forEach(table::inspect);
    return table.isEmpty()
        && Futures.resultOf(observer.exchangeReports(new byte[0])).reports().isEmpty();
  }
}
