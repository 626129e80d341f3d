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

  private record Queues(
      Map<Traffic, SendQueue> byTraffic, Queue<Callbacks<Request, Answer>> heartbeats) {
    SendQueue of(Traffic traffic) {
      return requireNonNull(byTraffic.get(traffic));
    }
  }

  private final Store store;
  private final Timers timers;
  private final Outages outages;
  private final LateReleases late;
  private final Map<String, Queues> servers = new ConcurrentHashMap<>();
  private volatile boolean closed;

  Sender(Store store, Timers timers, Outages outages, LateReleases late) {
    this.store = store;
    this.timers = timers;
    this.outages = outages;
    this.late = late;
  }

  void acquire(Callbacks<Request, Answer> callbacks, Traffic traffic, Io io) {
    Queues queues = queuesFor(callbacks.name());
    if (traffic == Traffic.HEARTBEAT) {
      queues.heartbeats().add(callbacks);
      queues.of(traffic).submit("", Io.BACKGROUND, unused -> sendHeartbeats(queues));
    } else {
      submit(queues.of(traffic), callbacks, io, store::acquire);
    }
  }

  void renew(Callbacks<Renewal.Sent, Boolean> callbacks) {
    String name = callbacks.name();
    submit(
        queuesFor(name).of(Traffic.RENEWAL),
        callbacks,
        Io.BACKGROUND,
        (sent, io) -> store.renew(name, sent.id(), sent.token(), sent.term(), sent.owner()));
  }

  /**
   * Returns false if the release has to wait for its turn. After the close, a store is opened only
   * for a lease, and not to undo a mere request.
   */
  boolean release(Callbacks<Release, Boolean> callbacks, Traffic traffic, boolean ofLease, Io io) {
    return submit(
        queuesFor(callbacks.name()).of(traffic),
        callbacks,
        io,
        (release, how) -> {
          if (!closed) {
            return store.release(release, how).exceptionallyCompose(this::giveUpIfClosed);
          }
          return ofLease ? late.send(release, how) : completedFuture(true);
        });
  }

  /** From now on no release is retried, and each new one opens a store of its own. */
  void close() {
    closed = true;
    servers.values().forEach(queues -> queues.byTraffic().values().forEach(SendQueue::drain));
  }

  private CompletableFuture<Boolean> giveUpIfClosed(Throwable failure) {
    return closed ? completedFuture(true) : CompletableFuture.failedFuture(failure);
  }

  private <Q, A> boolean submit(
      SendQueue queue,
      Callbacks<Q, A> callbacks,
      Io io,
      BiFunction<Q, Io, CompletableFuture<A>> operation) {
    SendQueue.Turn turn =
        how -> {
          Q request = callbacks.request().get();
          if (request == null) {
            return SendQueue.NOTHING;
          }
          long sent = timers.now();
          return deliver(
              callbacks, request, sent, Futures.attempt(() -> operation.apply(request, how)));
        };
    return queue.submit(callbacks.name(), io, turn);
  }

  private CompletableFuture<?> sendHeartbeats(Queues queues) {
    List<Callbacks<Request, Answer>> batch = new ArrayList<>();
    List<Request> requests = new ArrayList<>();
    while (batch.size() < HEARTBEATS_PER_BATCH) {
      Callbacks<Request, Answer> callbacks = queues.heartbeats().poll();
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
      return SendQueue.NOTHING;
    }
    CompletableFuture<List<CompletableFuture<Answer>>> sent =
        Futures.attempt(() -> completedFuture(store.acquireAll(requests)));
    CompletableFuture<?>[] answers = new CompletableFuture<?>[batch.size()];
    for (int i = 0; i < answers.length; i++) {
      int index = i;
      Request request = requests.get(i);
      answers[i] =
          deliver(batch.get(i), request, request.stamp(), sent.thenCompose(all -> all.get(index)));
    }
    return CompletableFuture.allOf(answers);
  }

  private <Q, A> CompletableFuture<A> deliver(
      Callbacks<Q, A> callbacks, Q request, long sent, CompletableFuture<A> answer) {
    whenDone(
        answer,
        (result, thrown) -> {
          StoreException failure = thrown == null ? null : StoreException.of(thrown);
          if (!closed) {
            outages.replied(callbacks.name(), sent, failure);
          }
          callbacks.reply().accept(request, result, failure);
        });
    return answer;
  }

  private Queues queuesFor(String name) {
    return servers.computeIfAbsent(store.addressOf(name), unused -> newQueues());
  }

  private Queues newQueues() {
    Map<Traffic, SendQueue> byTraffic = new EnumMap<>(Traffic.class);
    for (Traffic traffic : Traffic.values()) {
      int limit = traffic == Traffic.HEARTBEAT ? MOST_HEARTBEAT_BATCHES : MOST_IN_FLIGHT;
      byTraffic.put(traffic, new SendQueue(limit, timers, () -> closed));
    }
    return new Queues(byTraffic, new ConcurrentLinkedQueue<>());
  }
}
