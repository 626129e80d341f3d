package io.holdfast.internal.engine.runtime;

import static io.holdfast.internal.concurrent.Futures.whenDone;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.engine.state.Effects.Traffic;
import io.holdfast.internal.engine.state.Renewal;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends the state machines' requests to the store, each when its turn comes, and brings back the
 * answers. Every server has a {@link SendQueue} for each kind of traffic.
 */
public final class Sender {
  private static final int MOST_IN_FLIGHT = 1_024;
  private static final int MOST_HEARTBEAT_BATCHES = 4;
  private static final int HEARTBEATS_PER_BATCH = 256;

  interface Reply<Q, A> {
    /** Exactly one of {@code answer} and {@code failure} is null. */
    void accept(Q sent, @Nullable A answer, @Nullable StoreException failure);
  }

  /**
   * How to reach the state machine: {@code request} builds the request when its turn comes, or
   * gives null if it is no longer needed, and {@code reply} takes the answer.
   */
  record Callbacks<Q, A>(String name, Supplier<@Nullable Q> request, Reply<Q, A> reply) {}

  private record Server(
      String address,
      Map<Traffic, SendQueue> queues,
      Queue<Callbacks<Request, Answer>> heartbeats) {
    SendQueue queue(Traffic traffic) {
      return requireNonNull(queues.get(traffic));
    }
  }

  private final Store store;
  private final Timers timers;
  private final Outages outages;
  private final LateReleases late;
  private final Map<String, Server> servers = new ConcurrentHashMap<>();
  private volatile boolean closed;

  Sender(Store store, Timers timers, Outages outages, LateReleases late) {
    this.store = store;
    this.timers = timers;
    this.outages = outages;
    this.late = late;
  }

  void acquire(Callbacks<Request, Answer> callbacks, Traffic traffic, Io io) {
    if (traffic == Traffic.HEARTBEAT) {
      Server server = serverOf(callbacks.name());
      server.heartbeats().add(callbacks);
      server
          .queue(traffic)
          .submit("", Io.BACKGROUND, (unused, done) -> sendHeartbeats(server, done));
    } else {
      submit(traffic, callbacks, io, store::acquire);
    }
  }

  void renew(Callbacks<Renewal.Sent, Boolean> callbacks, Traffic traffic) {
    String name = callbacks.name();
    submit(
        traffic,
        callbacks,
        Io.BACKGROUND,
        (sent, io) -> store.renew(name, sent.id(), sent.token(), sent.term(), sent.owner()));
  }

  /**
   * Returns false if the release has to wait for its turn. After the close, a store is opened only
   * for a holder's own release, and not for clean-up.
   */
  boolean release(Callbacks<Release, Boolean> callbacks, Traffic traffic, Io io) {
    return submit(
        traffic,
        callbacks,
        io,
        (release, how) -> {
          if (!closed) {
            return store.release(release, how);
          }
          return traffic == Traffic.UNLOCK ? late.send(release, how) : completedFuture(true);
        });
  }

  /** Whether releases are waiting for their turn at a server that is answering. */
  public boolean isWorkingThroughReleases() {
    return servers.values().stream()
        .filter(server -> outages.isAnsweringAt(server.address()))
        .flatMap(server -> Stream.of(Traffic.UNLOCK, Traffic.CLEAN_UP).map(server::queue))
        .anyMatch(SendQueue::hasBacklog);
  }

  /** From now on each release opens a store of its own, and none is to be retried. */
  void close() {
    closed = true;
    servers.values().forEach(server -> server.queues().values().forEach(SendQueue::drain));
  }

  boolean isClosed() {
    return closed;
  }

  private <Q, A> boolean submit(
      Traffic traffic,
      Callbacks<Q, A> callbacks,
      Io io,
      BiFunction<Q, Io, CompletableFuture<A>> operation) {
    Server server = serverOf(callbacks.name());
    SendQueue.Turn turn =
        (how, done) -> {
          Q request = callbacks.request().get();
          if (request == null) {
            return false;
          }
          long sent = timers.now();
          whenDone(
              Futures.attempt(() -> operation.apply(request, how)),
              (answer, thrown) -> {
                try {
                  reply(server, callbacks, request, sent, answer, thrown);
                } finally {
                  done.run();
                }
              });
          return true;
        };
    return server.queue(traffic).submit(callbacks.name(), io, turn);
  }

  private boolean sendHeartbeats(Server server, Runnable done) {
    List<Callbacks<Request, Answer>> batch = new ArrayList<>();
    List<Request> requests = new ArrayList<>();
    while (batch.size() < HEARTBEATS_PER_BATCH) {
      Callbacks<Request, Answer> callbacks = server.heartbeats().poll();
      if (callbacks == null) {
        break;
      }
      Request request = callbacks.request().get();
      if (request != null) {
        batch.add(callbacks);
        requests.add(request);
      }
    }
    if (batch.isEmpty()) {
      return false;
    }
    CompletableFuture<List<CompletableFuture<Answer>>> sent =
        Futures.attempt(() -> completedFuture(store.acquireAll(requests)));
    CompletableFuture<?>[] answers = new CompletableFuture<?>[batch.size()];
    for (int i = 0; i < answers.length; i++) {
      int index = i;
      Request request = requests.get(i);
      CompletableFuture<Answer> result = sent.thenCompose(all -> all.get(index));
      whenDone(
          result,
          (answer, thrown) ->
              reply(server, batch.get(index), request, request.stamp(), answer, thrown));
      answers[i] = result;
    }
    whenDone(CompletableFuture.allOf(answers), (all, thrown) -> done.run());
    return true;
  }

  private <Q, A> void reply(
      Server server,
      Callbacks<Q, A> callbacks,
      Q request,
      long sent,
      @Nullable A answer,
      @Nullable Throwable thrown) {
    StoreException failure = thrown == null ? null : StoreException.of(thrown);
    if (!closed && failure != null) {
      outages.failed(callbacks.name(), sent, failure);
    } else if (!closed && !(request instanceof Release && outages.of(callbacks.name()) != null)) {
      // A release ends no outage: under Redlock it succeeds without the servers that it need not
      // ask.
      outages.answered(server.address(), callbacks.name());
    }
    callbacks.reply().accept(request, answer, failure);
  }

  private Server serverOf(String name) {
    String address = store.addressOf(name);
    Server known = servers.get(address);
    return known != null ? known : servers.computeIfAbsent(address, this::newServer);
  }

  private Server newServer(String address) {
    Map<Traffic, SendQueue> queues = new EnumMap<>(Traffic.class);
    for (Traffic traffic : Traffic.values()) {
      int limit = traffic == Traffic.HEARTBEAT ? MOST_HEARTBEAT_BATCHES : MOST_IN_FLIGHT;
      queues.put(traffic, new SendQueue(limit, timers, () -> closed));
    }
    return new Server(address, queues, new ConcurrentLinkedQueue<>());
  }
}
