package io.holdfast.internal.store.memory;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Extended;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.ManualClock;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import io.holdfast.internal.store.WaitReports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** An in-memory server behind a network that a test controls, on a {@link ManualClock}. */
public final class SimulatedServer {
  /** After this long without a reply, a client's request fails with an unknown outcome. */
  public static final Duration TIMEOUT = Duration.ofSeconds(2);

  /** A request that is being held back. */
  public final class Call {
    private final String operation;
    private final Runnable run;
    private final Runnable reply;
    private final CompletableFuture<?> result;
    private boolean ran;

    private Call(String operation, Runnable run, Runnable reply, CompletableFuture<?> result) {
      this.operation = operation;
      this.run = run;
      this.reply = reply;
      this.result = result;
    }

    /** The server runs it, and the reply is still on its way. */
    public Call arrive() {
      if (!ran) {
        ran = true;
        run.run();
      }
      return this;
    }

    /** The server runs it, unless it has already, and the client gets the reply. */
    public void finish() {
      held.remove(this);
      arrive();
      reply.run();
    }

    /** The client gives up on it. It can still {@link #arrive}. */
    public Call timeOut() {
      held.remove(this);
      result.completeExceptionally(
          new StoreException(StoreException.Kind.UNKNOWN, "timed out", null));
      return this;
    }
  }

  private final ManualClock clock;
  private final long skewMicros;
  private final Map<String, Listener> listeners = new HashMap<>();
  private final List<Call> held = new ArrayList<>();
  private MemoryTable table;
  private Predicate<String> holdsBack = operation -> false;
  private StoreException.Kind failsWith;
  private LongSupplier delayMillis;

  public SimulatedServer(ManualClock clock, long skewMicros) {
    this.clock = clock;
    this.skewMicros = skewMicros;
    this.table = emptyTable();
  }

  private MemoryTable emptyTable() {
    return new MemoryTable(() -> clock.micros() + skewMicros, new MemoryTokens());
  }

  public Server connect(String client, Listener listener) {
    listeners.put(client, listener);
    table.attach(client, listener);
    return new Connection(client);
  }

  /** A client called {@code direct} that no fault of the network touches. */
  public Server direct() {
    return direct("direct", new Inbox());
  }

  /** A client with no network in between, which is safe to use from several threads. */
  public Server direct(String client, Listener listener) {
    return new MemoryStore(table, client, listener, true);
  }

  /** Whether the server has no key at all, not even a tombstone. */
  public boolean isEmpty() {
    return table.size() == 0;
  }

  public void restartEmpty() {
    table = emptyTable();
    listeners.forEach(table::attach);
  }

  /** Holds back every request. */
  public void freeze() {
    holdsBack = operation -> true;
  }

  /** Holds back the requests made by the methods of these names. */
  public void holdBack(String... operations) {
    holdsBack = List.of(operations)::contains;
  }

  /** Fails every request at once, without running it. */
  public void fail(StoreException.Kind kind) {
    failsWith = kind;
  }

  /** Delays each request, and each reply, by a time of its own, so that they overtake. */
  public void delay(LongSupplier millis) {
    delayMillis = millis;
  }

  /** Serves new requests again, and leaves those that are held back to the test. */
  public void resume() {
    holdsBack = operation -> false;
    failsWith = null;
  }

  /** Serves new requests again, after those that are held back. */
  public void thaw() {
    resume();
    List.copyOf(held).forEach(Call::finish);
  }

  /** Forgets the requests that are held back, as if they never got through. */
  public void dropHeld() {
    held.clear();
  }

  /** The oldest request of this kind that is held back. */
  public Call held(String operation) {
    return held.stream()
        .filter(call -> call.operation.equals(operation))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No " + operation + " was sent"));
  }

  public int heldCount() {
    return held.size();
  }

  private final class Connection implements Server {
    private final String client;

    Connection(String client) {
      this.client = client;
    }

    private <T> CompletableFuture<T> send(
        String operation, Function<Server, CompletableFuture<T>> request) {
      if (failsWith != null) {
        return CompletableFuture.failedFuture(new StoreException(failsWith, "is away", null));
      }
      CompletableFuture<T> outcome = new CompletableFuture<>();
      CompletableFuture<T> result = new CompletableFuture<>();
      Call call =
          new Call(
              operation,
              () -> outcome.complete(request.apply(store()).join()),
              () -> result.complete(outcome.join()),
              result);
      Timers timers = clock.timers();
      if (holdsBack.test(operation)) {
        held.add(call);
      } else if (delayMillis != null) {
        long there = MILLISECONDS.toNanos(delayMillis.getAsLong());
        timers.after(there, call::arrive);
        timers.after(there + MILLISECONDS.toNanos(delayMillis.getAsLong()), call::finish);
      } else {
        call.finish();
        return result;
      }
      timers.after(
          TIMEOUT.toNanos(),
          () ->
              result.completeExceptionally(
                  new StoreException(StoreException.Kind.UNKNOWN, "timed out", null)));
      return result;
    }

    private Server store() {
      return new MemoryStore(table, client, listeners.get(client), true);
    }

    @Override
    public CompletableFuture<Answer> acquire(Request request, Io io) {
      return send("acquire", server -> server.acquire(request, io));
    }

    @Override
    public CompletableFuture<Boolean> renew(
        String name, String id, long token, Term term, Owner owner) {
      return send("renew", server -> server.renew(name, id, token, term, owner));
    }

    @Override
    public CompletableFuture<Optional<Extended>> extendReservation(
        String name, String id, long leaseMillis) {
      return send("extendReservation", server -> server.extendReservation(name, id, leaseMillis));
    }

    @Override
    public CompletableFuture<Boolean> release(Release release, Io io) {
      return send("release", server -> server.release(release, io));
    }

    @Override
    public CompletableFuture<Boolean> adoptToken(String name, String id, long token, long agreed) {
      return send("adoptToken", server -> server.adoptToken(name, id, token, agreed));
    }

    @Override
    public CompletableFuture<Snapshot> inspect(String name) {
      return send("inspect", server -> server.inspect(name));
    }

    @Override
    public CompletableFuture<List<QueuedWaiter>> queue(String name) {
      return send("queue", server -> server.queue(name));
    }

    @Override
    public CompletableFuture<WaitReports> exchangeReports(byte[] report) {
      return send("exchangeReports", server -> server.exchangeReports(report));
    }

    @Override
    public CompletableFuture<Boolean> evict(String name, List<String> ids) {
      return send("evict", server -> server.evict(name, ids));
    }

    @Override
    public CompletableFuture<List<Snapshot>> list(String namePrefix, int limit) {
      return send("list", server -> server.list(namePrefix, limit));
    }

    @Override
    public CompletableFuture<Void> ping() {
      return send("ping", Server::ping);
    }

    @Override
    public boolean pushes() {
      return true;
    }

    @Override
    public String address() {
      return "simulated:" + skewMicros;
    }

    @Override
    public void close() {
      table.detach(client);
    }
  }
}
