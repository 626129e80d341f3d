package io.holdfast.internal.store.majority;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.ManualClock;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Requests;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.Term;
import io.holdfast.internal.store.memory.SimulatedServer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Readers and writers contend over servers with skewed clocks, which delay, reorder and fail. */
class MajoritySimulationTest {
  private static final Term TERM = new Term(5_000, false, 0);

  private record Held(long from, long to, long token, boolean exclusive) {}

  private final ManualClock clock = new ManualClock();
  private final List<SimulatedServer> servers = new ArrayList<>();
  private final List<Held> history = new ArrayList<>();
  private Random random;
  private boolean running = true;

  @ParameterizedTest(name = "{0} servers, seed {1}")
  @CsvSource({"3,1", "3,2", "4,3", "5,4", "5,5"})
  void holdsExcludeEachOtherTokensRiseAndNothingIsLeft(int count, long seed) {
    random = new Random(seed);
    for (int i = 0; i < count; i++) {
      SimulatedServer server = new SimulatedServer(clock, random.nextInt(3_600_000) * 1_000L);
      server.delay(() -> random.nextInt(200) == 0 ? random.nextInt(3_000) : random.nextInt(10));
      servers.add(server);
    }
    List<Client> clients = List.of(new Client("a"), new Client("b"), new Client("c"));
    clients.forEach(Client::begin);
    for (int fault = 0; fault < 60; fault++) {
      SimulatedServer server = servers.get(random.nextInt(count));
      switch (random.nextInt(4)) {
        case 0 -> server.freeze();
        case 1 -> server.fail(StoreException.Kind.NOT_RUN);
        default -> servers.forEach(SimulatedServer::thaw);
      }
      clock.pass(random.nextInt(3_000));
    }
    running = false;
    servers.forEach(server -> server.delay(() -> 1));
    servers.forEach(SimulatedServer::thaw);
    clock.pass(20_000);

    assertThat(history).hasSizeGreaterThan(100);
    history.sort(Comparator.comparingLong(Held::from));
    long end = 0;
    long writerEnd = 0;
    long token = 0;
    for (Held held : history) {
      assertThat(held.from()).isGreaterThanOrEqualTo(held.exclusive() ? end : writerEnd);
      assertThat(held.token()).isGreaterThan(held.exclusive() ? token : 0);
      end = Math.max(end, held.to());
      writerEnd = held.exclusive() ? held.to() : writerEnd;
      token = Math.max(token, held.token());
    }
    assertThat(clients).allMatch(client -> client.store.leases() == 0);
    assertThat(servers).allMatch(server -> server.direct().list("", 1).join().isEmpty());
  }

  /** The least that an engine does: it polls, gives up when split, and releases until it works. */
  private final class Client {
    final String name;
    final MajorityStore store;
    int serial;

    Client(String name) {
      this.name = name;
      List<Function<Listener, Server>> members = new ArrayList<>();
      servers.forEach(server -> members.add(messages -> server.connect(name, messages)));
      store = new MajorityStore(members, new Inbox(), clock.timers(), SimulatedServer.TIMEOUT);
    }

    void begin() {
      if (running) {
        ask(name + ":" + serial++, random.nextInt(3) == 0 ? Request.SHARED : Request.EXCLUSIVE, 8);
      }
    }

    void ask(String id, int limit, int triesLeft) {
      long sent = clock.millis();
      Request request =
          new Request(
              Requests.NAME, id, limit, TERM, Requests.OWNER, triesLeft > 0, null, false, 0);
      Futures.whenDone(
          store.acquire(request, Store.Io.BACKGROUND),
          (answer, failure) -> {
            if (answer instanceof Answer.Granted grant) {
              long now = clock.millis();
              long until = Math.min(now + 1 + random.nextInt(30), sent + TERM.leaseMillis());
              history.add(new Held(now, until, grant.token(), limit == Request.EXCLUSIVE));
              later(until - now, () -> release(id, 0));
            } else if (answer instanceof Answer.Busy) {
              later(random.nextInt(20), this::begin);
            } else if (random.nextInt(answer instanceof Answer.Queued ? 20 : 2) > 0) {
              later(random.nextInt(20), () -> ask(id, limit, triesLeft - 1));
            } else {
              release(id, failure == null ? 0 : 5_000);
            }
          });
    }

    void release(String id, long tombstoneMillis) {
      Futures.whenDone(
          store.release(
              new Release(Requests.NAME, id, false, tombstoneMillis), Store.Io.BACKGROUND),
          (held, failure) ->
              later(
                  random.nextInt(20),
                  failure == null ? this::begin : () -> release(id, tombstoneMillis)));
    }

    void later(long millis, Runnable task) {
      clock.timers().after(MILLISECONDS.toNanos(millis), task);
    }
  }
}
