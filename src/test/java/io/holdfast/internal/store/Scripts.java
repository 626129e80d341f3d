package io.holdfast.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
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
  private static final int UNFINISHED = 2;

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

  /** The channel of a client is its name. */
  public static String clientOf(String id) {
    return id.substring(0, id.lastIndexOf(':'));
  }

  public Answer acquire(Request request, boolean push) {
    List<?> reply = (List<?>) start("acquire", request.name(), arguments(request, push));
    while (reply.get(0).equals("again")) {
      reply = (List<?>) run("acquire", request.name(), arguments(request, push));
    }
    return switch ((String) reply.get(0)) {
      case "granted" -> new Answer.Granted(number(reply, 1), number(reply, 2));
      case "queued" ->
          new Answer.Queued(
              number(reply, 1),
              number(reply, 2),
              reply.size() > 3
                  ? ((List<?>) reply.get(3)).stream().map(String.class::cast).toList()
                  : List.of());
      case "conflict" -> new Answer.Conflict((int) number(reply, 1));
      case "busy" ->
          new Answer.Busy(
              reply.size() > 3 ? holding(reply.get(3)) : null,
              (int) number(reply, 2),
              number(reply, 1));
      default -> throw new AssertionError(reply);
    };
  }

  /** Sends many requests in one exchange, and ignores the replies. */
  void acquireAll(Stream<Request> requests) {
    byte[] digest = digest("acquire");
    try (Pipeline pipeline = redis.pipelined()) {
      requests.forEach(
          r -> pipeline.evalsha(digest, encode(r.name(), COUNTER), timed(arguments(r, true))));
    }
  }

  private static Object[] arguments(Request request, boolean push) {
    Term term = request.term();
    Object[] all = {
      request.id(),
      request.limit(),
      term.leaseMillis(),
      term.fixed() ? 1 : 0,
      term.atLeastMillis(),
      request.owner().node(),
      request.owner().thread(),
      request.join() ? Store.SESSION_MILLIS : 0,
      request.stamp(),
      push ? clientOf(request.id()) : "",
      request.downgradeOf()
    };
    return request.downgradeOf() == null ? Arrays.copyOf(all, all.length - 1) : all;
  }

  public boolean renew(String name, String id, long token, Term term, Owner owner) {
    int fixed = term.fixed() ? 1 : 0;
    return start(
            "renew",
            name,
            id,
            token,
            term.leaseMillis(),
            fixed,
            term.atLeastMillis(),
            owner.node(),
            owner.thread())
        .equals(1L);
  }

  public boolean release(Release release) {
    return finish(release.name(), startRelease(release));
  }

  /** Runs the first script of a release alone, as a client does that then dies. */
  Object startRelease(Release release) {
    int unused = release.unused() ? 1 : 0;
    return start("release", release.name(), release.id(), unused, release.tombstoneMillis());
  }

  public boolean adoptToken(String name, String id, long token, long agreed) {
    return start("adopt", name, id, token, agreed).equals(1L);
  }

  public boolean evict(String name, List<String> ids) {
    return finish(name, start("evict", name, Stream.concat(Stream.of(""), ids.stream()).toArray()));
  }

  public Snapshot inspect(String name) {
    return inspect(name, () -> {});
  }

  Snapshot inspect(String name, Runnable betweenPages) {
    Map<String, Snapshot.Holding> holdings = new LinkedHashMap<>();
    List<?> reply = (List<?>) start("inspect", name);
    while (true) {
      reply.stream().skip(2).map(Scripts::holding).forEach(hold -> holdings.put(hold.id(), hold));
      if (!reply.get(0).equals("more")) {
        return new Snapshot(name, List.copyOf(holdings.values()), (int) number(reply, 1));
      }
      betweenPages.run();
      reply = (List<?>) run("inspect", name, reply.get(1));
    }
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
  private Object start(String script, String name, Object... arguments) {
    calls = 0;
    mostCalls = 0;
    runs = 0;
    return run(script, name, arguments);
  }

  private Object run(String script, String name, Object... arguments) {
    assertThat(++runs).as("scripts in one operation").isLessThan(1_000);
    List<?> reply =
        (List<?>) decode(redis.evalsha(digest(script), encode(name, COUNTER), timed(arguments)));
    for (Object message : (List<?>) reply.get(1)) {
      messages.add(((List<?>) message).get(0) + " " + ((List<?>) message).get(1));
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
    while ((Long) reply >= UNFINISHED) {
      reply = run("evict", name, "");
    }
    return (Long) first % UNFINISHED == 1;
  }

  private List<byte[]> timed(Object[] arguments) {
    return encode(Stream.concat(Stream.of(micros.getAsLong()), Stream.of(arguments)).toArray());
  }

  /** One character for each byte, since a cursor is not text. */
  private static List<byte[]> encode(Object... words) {
    return Stream.of(words).map(word -> word.toString().getBytes(ISO_8859_1)).toList();
  }

  private static Object decode(Object reply) {
    if (reply instanceof List<?> parts) {
      return parts.stream().map(Scripts::decode).toList();
    }
    return reply instanceof byte[] text ? new String(text, ISO_8859_1) : reply;
  }

  private byte[] digest(String script) {
    String folder = released.getAsBoolean() ? "released/" : PRESENT;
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

  private static Snapshot.Holding holding(Object described) {
    List<?> holder = (List<?>) described;
    return new Snapshot.Holding(
        (String) holder.get(0),
        (String) holder.get(1),
        (String) holder.get(2),
        Instant.ofEpochMilli(number(holder, 3)),
        Duration.ofMillis(number(holder, 4)),
        number(holder, 5) == 1);
  }

  private static long number(List<?> reply, int index) {
    return (Long) reply.get(index);
  }
}
