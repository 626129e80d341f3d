package io.holdfast.internal.store.majority;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Extended;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import io.holdfast.internal.store.WaitReports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Redlock: a store made of independent servers, in which an id holds a lock when it holds it on a
 * majority. Every request goes to all servers at once, and none waits for a silent minority.
 *
 * <p>Waiters join the queue of every server, so nobody starves, but the queues may differ in order;
 * {@link Answer.Split} is how that shows. The engine checks each grant against the time that has
 * passed since it asked, has one acquire of an id under way at a time, and does not use an id again
 * after {@link Answer.Busy} or {@link Answer.Conflict}, since a release for it may be on its way.
 */
public final class MajorityStore implements Store {
  private static final int MIN_SWEEP_SIZE = 256;
  private static final int LIST_BATCH = 1_000;

  private final List<Member> members = new ArrayList<>();
  private final Map<String, QuorumLease> leases = new ConcurrentHashMap<>();
  private final Timers timers;
  private final Duration timeout;
  private volatile int sweepAtSize = MIN_SWEEP_SIZE;

  /** Opens each server with a listener of its own. {@code timeout} is the one that they keep to. */
  public MajorityStore(
      List<Function<Listener, Server>> servers,
      Listener listener,
      Timers timers,
      Duration timeout) {
    this.timers = timers;
    this.timeout = timeout;
    try {
      for (Function<Listener, Server> open : servers) {
        members.add(new Member(open.apply(new Messages(members.size(), listener)), timers));
      }
    } catch (RuntimeException e) {
      members.forEach(member -> member.server.close());
      throw e;
    }
  }

  @Override
  public CompletableFuture<Answer> acquire(Request request, Io io) {
    forgetExpiredLeases();
    // The engine does not hear of an acquire that only a minority left unanswered.
    long tombstoneMillis =
        Math.max(
            timeout.toMillis() + Math.max(timeout.toMillis(), SESSION_MILLIS),
            request.term().fixed() ? 0 : request.term().leaseMillis());
    QuorumLease lease =
        leases.computeIfAbsent(
            request.id(), id -> new QuorumLease(request, members, tombstoneMillis));
    return new QuorumAcquire(request, lease, members, timers, timeout.toNanos())
        .outcome()
        .whenComplete(
            (answer, failure) -> {
              if (answer instanceof Answer.Busy || answer instanceof Answer.Conflict) {
                leases.remove(request.id());
              } else if (failure != null || answer instanceof Answer.Granted) {
                lease.keepUntil(forgetAfter(request.term().leaseMillis()));
              }
            });
  }

  @Override
  public CompletableFuture<Boolean> renew(
      String name, String id, long token, Term term, Owner owner) {
    QuorumLease lease = leases.get(id);
    if (lease != null) {
      lease.keepUntil(forgetAfter(term.leaseMillis()));
    }
    Predicate<Votes<Boolean>> settled =
        t -> t.majoritySaid(true) || t.blocksMajority(t.count(false));
    return QuorumCall.of(
            members,
            timers,
            member -> member.call(server -> server.renew(name, id, token, term, owner)),
            settled,
            settled)
        .thenApply(votes -> require(votes, settled).majoritySaid(true));
  }

  /** Always fails: only the client that took a lock knows which servers have it. */
  @Override
  public CompletableFuture<Optional<Extended>> extendReservation(
      String name, String id, long leaseMillis) {
    return CompletableFuture.failedFuture(
        new StoreException(StoreException.Kind.REFUSED, "Redlock has no reservations", null));
  }

  /**
   * Completes once a majority has removed the id. The result is false only if so many servers did
   * not have it that it cannot have had a majority.
   */
  @Override
  public CompletableFuture<Boolean> release(Release release, Io io) {
    QuorumLease lease = leases.get(release.id());
    if (lease != null) {
      lease.expireAt(forgetAfter(0));
    }
    return QuorumCall.of(
            members,
            timers,
            member -> lease == null ? member.release(release) : lease.release(member, release),
            t -> t.majorityAnswered() && (t.majoritySaid(true) || t.blocksMajority(t.count(false))),
            Votes::majorityAnswered)
        .thenApply(
            votes -> {
              if (!votes.majorityAnswered()) {
                // Even if it ran nowhere, the members will send it again.
                throw votes.noMajority(true);
              }
              leases.remove(release.id());
              return !votes.blocksMajority(votes.count(false));
            });
  }

  @Override
  public CompletableFuture<Snapshot> inspect(String name) {
    return askAll(server -> server.inspect(name)).thenApply(views -> merge(name, views));
  }

  /** A hold counts if it has a majority, given that the servers that are silent may have it too. */
  private static Snapshot merge(String name, Votes<Snapshot> views) {
    int needed = views.majority() - (views.servers() - views.answers().size());
    Map<String, List<Snapshot.Holding>> byId =
        views.answers().stream()
            .flatMap(view -> view.holdings().stream())
            .collect(
                Collectors.groupingBy(
                    Snapshot.Holding::id, LinkedHashMap::new, Collectors.toList()));
    List<Snapshot.Holding> holdings = new ArrayList<>();
    for (List<Snapshot.Holding> copies : byId.values()) {
      if (copies.size() >= needed) {
        // It lasts for as long as a majority of its copies do.
        copies.sort(Comparator.comparing(Snapshot.Holding::remaining).reversed());
        holdings.add(copies.get(Math.min(copies.size(), views.majority()) - 1));
      }
    }
    int[] waiters = views.answers().stream().mapToInt(Snapshot::waiters).sorted().toArray();
    return new Snapshot(name, List.copyOf(holdings), waiters[waiters.length - views.majority()]);
  }

  /** The servers' queues may differ in order, so this is the longest of them. */
  @Override
  public CompletableFuture<List<QueuedWaiter>> queue(String name) {
    return askAll(server -> server.queue(name))
        .thenApply(
            queues -> Collections.max(queues.answers(), Comparator.comparingInt(List::size)));
  }

  /** A waiter that only a minority grants the lock to starts over, again and again. */
  @Override
  public boolean keepsPlaces() {
    return false;
  }

  /** Reports refer to one server's clock, so all clients keep them on the first by address. */
  @Override
  public CompletableFuture<WaitReports> exchangeReports(byte[] report) {
    Member first =
        Collections.min(members, Comparator.comparing(member -> member.server.address()));
    return first.call(server -> server.exchangeReports(report));
  }

  @Override
  public CompletableFuture<Boolean> evict(String name, List<String> ids) {
    return askAll(server -> server.evict(name, ids)).thenApply(votes -> votes.count(true) > 0);
  }

  /**
   * A server's list may be cut short by the limit, so each name is then inspected on all servers.
   */
  @Override
  public CompletableFuture<List<Snapshot>> list(String namePrefix, int limit) {
    return askMajority(server -> server.list(namePrefix, limit))
        .thenCompose(
            lists -> {
              List<String> names =
                  lists.answers().stream()
                      .flatMap(List::stream)
                      .map(Snapshot::name)
                      .distinct()
                      .toList();
              return lookUp(names, limit, new ArrayList<>());
            });
  }

  private CompletableFuture<List<Snapshot>> lookUp(
      List<String> names, int limit, List<Snapshot> found) {
    int count = Math.min(Math.min(names.size(), LIST_BATCH), limit - found.size());
    if (count <= 0) {
      return completedFuture(List.copyOf(found));
    }
    List<CompletableFuture<Snapshot>> batch =
        names.stream().limit(count).map(this::inspect).toList();
    return CompletableFuture.allOf(batch.toArray(CompletableFuture<?>[]::new))
        .thenCompose(
            unused -> {
              batch.stream()
                  .map(Futures::resultOf)
                  .filter(lock -> !lock.holdings().isEmpty() || lock.waiters() > 0)
                  .forEach(found::add);
              return lookUp(names.subList(count, names.size()), limit, found);
            });
  }

  @Override
  public CompletableFuture<Void> ping() {
    return askMajority(server -> server.ping().thenApply(unused -> true)).thenAccept(unused -> {});
  }

  @Override
  public boolean pushes() {
    long pushing = members.stream().filter(member -> member.server.pushes()).count();
    return pushing >= Votes.majorityOf(members.size());
  }

  @Override
  public String address() {
    return members.stream()
        .map(member -> member.server.address())
        .sorted()
        .collect(Collectors.joining(","));
  }

  @Override
  public String setUpAdvice(String name) {
    return members.stream()
        .map(member -> member.server.setUpAdvice(name))
        .filter(advice -> !advice.isEmpty())
        .findFirst()
        .orElse("");
  }

  @Override
  public void close() {
    long deadline = System.nanoTime() + QuorumCall.GRACE_NANOS;
    members.forEach(member -> member.finish(deadline));
    members.forEach(member -> member.server.close());
    leases.clear();
  }

  /** The number of ids whose state is kept. */
  int leases() {
    return leases.size();
  }

  private <T> CompletableFuture<Votes<T>> askAll(Function<Server, CompletableFuture<T>> operation) {
    return ask(operation, votes -> false);
  }

  private <T> CompletableFuture<Votes<T>> askMajority(
      Function<Server, CompletableFuture<T>> operation) {
    return ask(operation, Votes::majorityAnswered);
  }

  private <T> CompletableFuture<Votes<T>> ask(
      Function<Server, CompletableFuture<T>> operation, Predicate<Votes<T>> decisive) {
    return QuorumCall.of(
            members, timers, member -> member.call(operation), decisive, Votes::majorityAnswered)
        .thenApply(votes -> require(votes, Votes::majorityAnswered));
  }

  private static <T> Votes<T> require(Votes<T> votes, Predicate<Votes<T>> settled) {
    if (!settled.test(votes)) {
      throw votes.noMajority(false);
    }
    return votes;
  }

  /**
   * An id's state is kept until its lease ends, and then for as long as an answer or a retry may
   * take.
   */
  private long forgetAfter(long leaseMillis) {
    long leaseNanos = Math.min(MILLISECONDS.toNanos(leaseMillis), Timers.NEVER);
    return timers.now() + leaseNanos + timeout.toNanos() + MILLISECONDS.toNanos(SESSION_MILLIS);
  }

  /** Sweeps whenever the map has doubled in size, so the cost for each lease is constant. */
  private void forgetExpiredLeases() {
    if (leases.size() >= sweepAtSize) {
      long now = timers.now();
      leases.values().removeIf(lease -> lease.hasExpired(now));
      sweepAtSize = Math.max(MIN_SWEEP_SIZE, 2 * leases.size());
    }
  }

  /** Passes on one server's messages. No single server can grant a lock, or take one away. */
  private final class Messages implements Listener {
    private final int index;
    private final Listener engine;

    Messages(int index, Listener engine) {
      this.index = index;
      this.engine = engine;
    }

    @Override
    public void handed(String id, Answer.Granted grant, long stamp) {
      QuorumLease lease = leases.get(id);
      if (lease != null && !lease.handed(members.get(index), grant.token())) {
        engine.hint(id);
      }
    }

    @Override
    public void hint(String id) {
      engine.hint(id);
    }

    @Override
    public void changed(String name) {
      engine.changed(name);
    }

    @Override
    public void evicted(String id) {
      QuorumLease lease = leases.get(id);
      if (lease != null && lease.evicted(members.get(index))) {
        engine.evicted(id);
      }
    }

    @Override
    public void missed() {
      engine.missed();
    }
  }
}
