package io.holdfast.internal.store;

import static io.holdfast.internal.redis.transport.Resp.bytes;
import static io.holdfast.internal.redis.transport.Resp.list;
import static io.holdfast.internal.redis.transport.Resp.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.redis.scripts.Arguments;
import io.holdfast.internal.redis.scripts.Replies;
import io.holdfast.internal.redis.transport.Resp;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/**
 * Calls the Lua scripts on a real Redis through {@code harness.lua}, which replaces the clock. An
 * operation runs as many scripts as it does in {@code RedisStore}.
 */
public final class Scripts {
  private static final String INCLUDE = "--include ";
  private static final String COUNTER = "counter";
  private static final String PRESENT = "/io/holdfast/internal/redis/";

  private static final List<String> UNRELEASED =
      List.of("heartbeats", "renewals", "queue", "reports");

  private final Jedis redis;
  private final LongSupplier micros;
  private final Map<String, byte[]> digests = new HashMap<>();
  private final List<String> messages = new ArrayList<>();
  private Map<String, Integer> limits = Map.of();
  private BooleanSupplier released = () -> false;
  private long calls;
  private long mostCalls;
  private int runs;
  private boolean tookShortcut;
  private long ttl = -2;

  /** Empties the server. */
  public Scripts(Jedis redis, LongSupplier micros) {
    this.redis = redis;
    this.micros = micros;
    redis.flushAll();
  }

  /** Replaces constants of the scripts, so that a few holders reach the limits meant for many. */
  public void useLimits(Map<String, Integer> limits) {
    this.limits = limits;
    digests.clear();
  }

  /** Before each script, asks whether to run it as it was released. */
  public void useReleased(BooleanSupplier released) {
    this.released = released;
  }

  /** Runs an operation with the present scripts if it {@code needsThem}, and otherwise with any. */
  public <T> T presentIf(boolean needsThem, Supplier<T> operation) {
    BooleanSupplier usual = released;
    released = needsThem ? () -> false : usual;
    try {
      return operation.get();
    } finally {
      released = usual;
    }
  }

  /** The channel of a client is its name. */
  public static String clientOf(String id) {
    return id.substring(0, id.lastIndexOf(':'));
  }

  public Answer acquire(Request request, boolean push) {
    byte[][] arguments = Arguments.acquire(request, channel(request, push));
    Optional<Answer> answer =
        Replies.answer(request.id(), start("acquire", request.name(), arguments));
    while (answer.isEmpty()) {
      answer = Replies.answer(request.id(), run("acquire", keys(request.name()), arguments));
    }
    return answer.orElseThrow();
  }

  /** Runs {@code heartbeats.lua} alone. The requests are one client's, on one name. */
  public List<Optional<Answer>> heartbeats(List<Request> requests, boolean push) {
    resetCounts();
    List<byte[]> keys = requests.stream().map(request -> bytes(request.name())).toList();
    byte[][] arguments = Arguments.heartbeats(requests, channel(requests.get(0), push));
    return Replies.answers(requests, run("heartbeats", keys, arguments));
  }

  /** Sends many requests in one exchange, and ignores the replies. */
  void acquireAll(Stream<Request> requests) {
    byte[] digest = digest("acquire");
    try (Pipeline pipeline = redis.pipelined()) {
      requests.forEach(
          r ->
              pipeline.evalsha(
                  digest, keys(r.name()), timed(Arguments.acquire(r, channel(r, true)))));
    }
  }

  public boolean renew(String name, String id, long token, Term term, Owner owner) {
    return Replies.isYes(start("renew", name, Arguments.renew(id, token, term, owner)));
  }

  /** Runs {@code renewals.lua} alone, for one lease. */
  public boolean renewInBatch(String name, String id, long token, long millis, Owner owner) {
    resetCounts();
    List<Arguments.Held> leases = List.of(new Arguments.Held(id, token, owner.thread()));
    byte[][] arguments = Arguments.renewals(millis, owner.node(), leases);
    return Replies.renewed(run("renewals", List.of(bytes(name)), arguments), 1).get(0);
  }

  public Optional<Extended> extendReservation(String name, String id, long leaseMillis) {
    return Replies.extended(start("renew", name, Arguments.extendReservation(id, leaseMillis)));
  }

  public boolean release(Release release) {
    return finish(release.name(), startRelease(release));
  }

  /** Runs the first script of a release alone, as a client does that then dies. */
  Object startRelease(Release release) {
    return start("release", release.name(), Arguments.release(release));
  }

  public boolean adoptToken(String name, String id, long token, long agreed) {
    return Replies.isYes(start("adopt", name, Arguments.adopt(id, token, agreed)));
  }

  public boolean evict(String name, List<String> ids) {
    return finish(name, start("evict", name, Arguments.evict("", ids)));
  }

  /** All that is alive in the lock, as {@code dump.lua} describes it. */
  public List<String> dump(String name) {
    byte[] digest =
        digests.computeIfAbsent("dump", unused -> redis.scriptLoad(bytes(read("dump.lua"))));
    Object lines = redis.evalsha(digest, keys(name), List.of(bytes(micros.getAsLong() / 1_000)));
    return list(lines).stream().map(Resp::text).toList();
  }

  public Snapshot inspect(String name) {
    return inspect(name, () -> {});
  }

  Snapshot inspect(String name, Runnable betweenPages) {
    Map<String, Snapshot.Holding> holdings = new LinkedHashMap<>();
    Replies.Page page = Replies.page(start("inspect", name));
    while (true) {
      page.holdings().forEach(hold -> holdings.put(hold.id(), hold));
      if (page.cursor() == null) {
        return new Snapshot(name, List.copyOf(holdings.values()), page.waiters());
      }
      betweenPages.run();
      page = Replies.page(run("inspect", keys(name), page.cursor()));
    }
  }

  public List<QueuedWaiter> queue(String name) {
    return queue(name, () -> {});
  }

  List<QueuedWaiter> queue(String name, Runnable betweenPages) {
    Replies.QueuePage page = Replies.queuePage(start("queue", name));
    List<QueuedWaiter> waiters = new ArrayList<>(page.waiters());
    while (page.cursor() != null) {
      betweenPages.run();
      page = Replies.queuePage(run("queue", keys(name), page.cursor()));
      waiters.addAll(page.waiters());
    }
    return waiters;
  }

  public WaitReports exchangeReports(String client, byte[] report) {
    return Replies.reports(start("reports", "reports", Arguments.reports(client, report)));
  }

  /** What was published to a client since the last call. */
  public List<String> takeMessages(String client) {
    String start = client + " ";
    List<String> taken =
        messages.stream()
            .filter(m -> m.startsWith(start))
            .map(m -> m.substring(start.length()))
            .toList();
    messages.removeIf(message -> message.startsWith(start));
    return taken;
  }

  /** How many Redis commands the last operation ran. */
  public long calls() {
    return calls;
  }

  /** The most Redis commands that any one script of the last operation ran. */
  long mostCalls() {
    return mostCalls;
  }

  /** How many scripts the last operation ran. */
  public int runs() {
    return runs;
  }

  /** Whether the last script did without the general steps. */
  public boolean tookShortcut() {
    return tookShortcut;
  }

  /** The {@code PTTL} of the last script's key. */
  public long ttl() {
    return ttl;
  }

  /** Runs the first script of an operation. */
  private Object start(String script, String name, byte[]... arguments) {
    resetCounts();
    return run(script, keys(name), arguments);
  }

  private void resetCounts() {
    calls = 0;
    mostCalls = 0;
    runs = 0;
  }

  private Object run(String script, List<byte[]> keys, byte[]... arguments) {
    assertThat(++runs).as("scripts in one operation").isLessThan(1_000);
    List<?> reply = list(redis.evalsha(digest(script), keys, timed(arguments)));
    for (Object message : list(reply.get(1))) {
      messages.add(text(list(message).get(0)) + " " + text(list(message).get(1)));
    }
    calls += number(reply, 2);
    mostCalls = Math.max(mostCalls, number(reply, 2));
    ttl = number(reply, 3);
    tookShortcut = number(reply, 4) == 0;
    return reply.get(0);
  }

  /** Follows up a release or an eviction for as long as it says that work is left. */
  private boolean finish(String name, Object first) {
    Object reply = first;
    while (Replies.removal(reply).unfinished()) {
      reply = run("evict", keys(name), Arguments.evict("", List.of()));
    }
    return Replies.removal(first).found();
  }

  private List<byte[]> timed(byte[][] arguments) {
    return Stream.concat(Stream.of(bytes(micros.getAsLong())), Stream.of(arguments)).toList();
  }

  private static List<byte[]> keys(String name) {
    return List.of(bytes(name), bytes(COUNTER));
  }

  private static byte[] channel(Request request, boolean push) {
    return bytes(push ? clientOf(request.id()) : "");
  }

  private byte[] digest(String script) {
    String folder = !UNRELEASED.contains(script) && released.getAsBoolean() ? "released/" : PRESENT;
    return digests.computeIfAbsent(
        folder + script,
        unused -> {
          String text = read("harness.lua").replace("--script", source(folder, script + ".lua"));
          for (Map.Entry<String, Integer> limit : limits.entrySet()) {
            String name = "local " + limit.getKey() + " = ";
            text = text.replaceAll(name + "\\d+", name + limit.getValue());
          }
          return redis.scriptLoad(text.getBytes(UTF_8));
        });
  }

  private static String source(String folder, String file) {
    return read(folder + file)
        .lines()
        .map(l -> l.startsWith(INCLUDE) ? source(folder, l.substring(INCLUDE.length())) : l)
        .collect(joining("\n", file.equals("record.lua") ? "general = 1\n" : "", ""));
  }

  private static String read(String resource) {
    try (InputStream in = Scripts.class.getResourceAsStream(resource)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static long number(List<?> reply, int index) {
    return (Long) reply.get(index);
  }
}
