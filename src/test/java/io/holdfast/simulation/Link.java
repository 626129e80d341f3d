package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MICRO;
import static io.holdfast.simulation.Time.MILLI;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Extended;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import io.holdfast.internal.store.WaitReports;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A node's connection to one server. Every request and reply has a delay of its own, so they
 * overtake each other, and each can meet a {@link Fault}.
 *
 * <p>A link has its own dice, and traces nothing while sending. The order in which a majority store
 * goes through its servers therefore makes no difference to the run.
 */
@SuppressWarnings("StaticAssignmentOfThrowable") // Filling in stack traces is slow.
final class Link implements Server {
  private static final StoreException NO_ANSWER = failure(StoreException.Kind.UNKNOWN);
  private static final StoreException NO_CONNECTION = failure(StoreException.Kind.NOT_RUN);
  private static final StoreException NO_REPLICA = failure(StoreException.Kind.UNCONFIRMED);
  private static final StoreException CLOSED = failure(StoreException.Kind.REFUSED);

  private static final CompletableFuture<Answer> NOT_YET =
      CompletableFuture.completedFuture(new Answer.Busy(null, 0, 0));

  final Node node;
  final Redis server;
  final String client;
  final Subscriber subscriber;

  private final World world;
  private final Dice dice;
  private final List<Exchange<?>> underWay = new ArrayList<>();
  private final List<Exchange<?>> batched = new ArrayList<>();
  private boolean open = true;

  Link(World world, Node node, Redis server, String client, Listener listener) {
    this.world = world;
    this.node = node;
    this.server = server;
    this.client = client;
    dice = world.dice.split();
    subscriber = new Subscriber(world, this, listener);
    server.attach(this);
  }

  private static StoreException failure(StoreException.Kind kind) {
    return new StoreException(kind, "simulated failure: " + kind, null);
  }

  @Override
  public CompletableFuture<Answer> acquire(Request request, Io io) {
    Lease lease = world.ledger.lease(node, request, world.now());
    return send(
        new Operation<>(
            Operation.Type.ACQUIRE,
            lease.name,
            lease,
            request.term(),
            s -> mayGoAhead(s, request.after()) ? s.acquire(request, io) : NOT_YET),
        io);
  }

  /** Not every pair, as on a cluster, where a chain can end at any member. */
  @Override
  public boolean canChain(String earlier, String later) {
    return !dice.oneIn(8);
  }

  private static boolean mayGoAhead(Server store, Request.Earlier after) {
    return after == null
        || Futures.resultOf(store.inspect(after.name())).holdings().stream()
            .anyMatch(holding -> holding.id().equals(after.id()));
  }

  @Override
  public CompletableFuture<Boolean> renew(
      String name, String id, long token, Term term, Owner owner) {
    Lease lease = world.ledger.lease(id);
    lease.ask(term);
    if (world.strikes(Fault.PAUSE, dice, 10 * world.plan.servers())) {
      // The reply then waits with the timer for the deadline, and either can come first.
      long length = term.fixed() ? node.config.lease() : term.leaseMillis() * MILLI;
      long time = dice.between(length / 2, length);
      world.events.after(dice.nextLong(10 * MICRO), null, () -> node.pause(time));
    }
    return send(
        new Operation<>(
            Operation.Type.RENEW, name, lease, term, s -> s.renew(name, id, token, term, owner)));
  }

  @Override
  public CompletableFuture<Optional<Extended>> extendReservation(
      String name, String id, long leaseMillis) {
    return send(
        new Operation<>(
            Operation.Type.RENEW,
            name,
            world.ledger.lease(id),
            s -> s.extendReservation(name, id, leaseMillis)));
  }

  @Override
  public CompletableFuture<Boolean> release(Release release, Io io) {
    Lease lease = world.ledger.lease(release.id());
    world.leaders.releasing(lease);
    lease.releaseFirstSent = Math.min(lease.releaseFirstSent, world.now());
    return send(
        new Operation<>(Operation.Type.RELEASE, lease.name, lease, s -> s.release(release, io)),
        io);
  }

  /** A batched request that is never flushed is never answered, and so shows as a stuck call. */
  @Override
  public void flush(Io io) {
    List<Exchange<?>> due = List.copyOf(batched);
    batched.clear();
    due.forEach(Exchange::start);
  }

  @Override
  public CompletableFuture<Boolean> adoptToken(String name, String id, long token, long agreed) {
    Lease lease = world.ledger.lease(id);
    world.ledger.noteTokens(lease, agreed, agreed);
    return send(
        new Operation<>(
            Operation.Type.ADOPT_TOKEN, name, lease, s -> s.adoptToken(name, id, token, agreed)));
  }

  @Override
  public CompletableFuture<Snapshot> inspect(String name) {
    return send(new Operation<>(Operation.Type.READ, name, null, s -> s.inspect(name)));
  }

  @Override
  public CompletableFuture<List<QueuedWaiter>> queue(String name) {
    return send(new Operation<>(Operation.Type.READ, name, null, s -> s.queue(name)));
  }

  @Override
  public CompletableFuture<WaitReports> exchangeReports(byte[] report) {
    world.deadlocks.exchanging(node, report);
    return send(
        new Operation<>(Operation.Type.READ, "reports", null, s -> s.exchangeReports(report)));
  }

  @Override
  public CompletableFuture<Boolean> evict(String name, List<String> ids) {
    ids.stream()
        .map(world.ledger::lease)
        .forEach(lease -> lease.forcedByOwnManager |= lease.node == node);
    return send(
        new Operation<>(
            Operation.Type.EVICT,
            name,
            null,
            s -> {
              server.evicting(ids);
              return s.evict(name, ids);
            }));
  }

  @Override
  public CompletableFuture<List<Snapshot>> list(String namePrefix, int limit) {
    return send(
        new Operation<>(Operation.Type.READ, namePrefix, null, s -> s.list(namePrefix, limit)));
  }

  @Override
  public CompletableFuture<Void> ping() {
    return send(new Operation<>(Operation.Type.READ, "", null, Server::ping));
  }

  @Override
  public boolean pushes() {
    return !node.config.polls() && !node.network.refuses(server);
  }

  @Override
  public String address() {
    return server.name;
  }

  /** What has been sent still arrives. */
  @Override
  public void close() {
    open = false;
    batched.clear();
    List.copyOf(underWay).forEach(exchange -> exchange.fail(NO_ANSWER));
  }

  boolean isOpen() {
    return open;
  }

  boolean isWaiting() {
    return !underWay.isEmpty();
  }

  /** A delay on the scale of a local pass, a timeout, a lease or a waiter's session. */
  long lateness(Dice chance) {
    NodeConfig config = node.config;
    long most =
        chance.oneOf(10 * MILLI, config.timeout(), 3 * config.timeout(), 2 * config.lease());
    return chance.nextLong(most);
  }

  private <T> CompletableFuture<T> send(Operation<T> operation) {
    return send(operation, Io.BACKGROUND);
  }

  private <T> CompletableFuture<T> send(Operation<T> operation, Io io) {
    if (!open) {
      return CompletableFuture.failedFuture(CLOSED);
    }
    Exchange<T> exchange = new Exchange<>(operation);
    if (!node.hasCrashed()) {
      underWay.add(exchange);
      if (io == Io.BATCHED) {
        batched.add(exchange);
      } else {
        exchange.start();
      }
    }
    return exchange.result;
  }

  /** One request and its reply. */
  private final class Exchange<T> {
    final Operation<T> operation;
    final CompletableFuture<T> result = new CompletableFuture<>();
    final long sent = world.now();
    final long timeoutAt =
        sent + node.clock.timeFor(node.config.timeout()) - dice.nextLong(100 * MICRO);

    Exchange(Operation<T> operation) {
      this.operation = operation;
    }

    /** Whether it could race with an extension or a cancellation. Few do, so faults favour them. */
    private boolean races() {
      Term term = operation.term();
      return term != null && term.fixed() && (world.plan.extensions() || world.plan.reservations());
    }

    private boolean strikes(Fault fault) {
      int racing = fault == Fault.REPEATED_REQUEST ? 2 : 6;
      return world.strikes(fault, dice, races() ? racing : world.plan.rarity());
    }

    void start() {
      if (node.network.refuses(server)) {
        failAt(sent + node.network.latency(dice) + dice.nextLong(MILLI), NO_CONNECTION);
        return;
      }
      if (node.network.isCut(server) || strikes(Fault.LOST_REQUEST)) {
        failAt(timeoutAt, NO_ANSWER);
        return;
      }
      long delay = node.network.latency(dice);
      boolean broken = strikes(Fault.BROKEN_CONNECTION);
      if (strikes(Fault.LATE_REQUEST) || (broken && dice.oneIn(2))) {
        delay += lateness(dice);
        node.disturbUntil(sent + delay);
      }
      if (broken) {
        failAt(sent + dice.nextLong(2 * MILLI), NO_ANSWER);
      } else if (sent + delay >= timeoutAt) {
        failAt(timeoutAt, NO_ANSWER);
      }
      if (delay == 0) {
        arrive(true);
      } else {
        world.events.after(delay, null, () -> arrive(false));
      }
    }

    private void arrive(boolean onCallersThread) {
      if (server.isDown()) {
        failAt(timeoutAt, NO_ANSWER);
        return;
      }
      T answer = server.run(Link.this, operation, sent, false);
      if (strikes(Fault.REPEATED_REQUEST)) {
        long soon = races() ? dice.nextLong(20 * MILLI) : node.network.latency(dice);
        long again = dice.oneOf(soon, lateness(dice));
        node.disturbUntil(world.now() + again);
        world.events.after(again, null, this::arriveAgain);
      }
      long delay = node.network.latency(dice);
      if (strikes(Fault.LATE_REPLY)) {
        delay += lateness(dice);
        node.disturbUntil(Math.min(world.now() + delay, timeoutAt));
      }
      boolean lost = node.network.isCut(server) || strikes(Fault.LOST_REPLY);
      if (lost || world.now() + delay >= timeoutAt) {
        failAt(timeoutAt, NO_ANSWER);
      } else if (needsReplicas() && strikes(Fault.UNCONFIRMED_WRITE)) {
        failAt(world.now() + delay, NO_REPLICA);
      } else if (delay == 0 && onCallersThread) {
        complete(answer);
      } else {
        world.events.after(delay, node, () -> complete(answer));
      }
    }

    private boolean needsReplicas() {
      Operation.Type type = operation.type();
      return !world.plan.isRedlock()
          && (type == Operation.Type.ACQUIRE || type == Operation.Type.RENEW);
    }

    private void arriveAgain() {
      if (!server.isDown()) {
        server.run(Link.this, operation, sent, true);
      }
    }

    private void complete(T answer) {
      if (underWay.remove(this)) {
        world.log(
            node.name,
            "gets {}'s reply to {} {}",
            server.name,
            operation.type(),
            operation.subject());
        result.complete(answer);
      }
    }

    private void failAt(long time, StoreException failure) {
      node.disturbUntil(time);
      world.events.after(time - world.now(), node, () -> fail(failure));
    }

    void fail(StoreException failure) {
      if (underWay.remove(this)) {
        world.log(
            node.name,
            "gives up on {} {}, sent to {} {} us ago: {}",
            operation.type(),
            operation.subject(),
            server.name,
            (world.now() - sent) / MICRO,
            failure.kind());
        world.store.failed(operation);
        result.completeExceptionally(failure);
      }
    }
  }
}
