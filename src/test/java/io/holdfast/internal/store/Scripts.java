package io.holdfast.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/** Calls the Lua scripts on a real Redis through {@code harness.lua}, which replaces the clock. */
public final class Scripts {
  private static final String INCLUDE = "--include ";
  private static final String COUNTER = "counter";

  private final Jedis redis;
  private final LongSupplier micros;
  private final Map<String, String> digests = new HashMap<>();
  private final List<String> messages = new ArrayList<>();
  private long calls;
  private boolean tookShortcut;
  private long ttl = -2;

  /** Empties the server. */
  public Scripts(Jedis redis, LongSupplier micros) {
    this.redis = redis;
    this.micros = micros;
    redis.flushAll();
  }

  /** The channel of a client is its name. */
  public static String clientOf(String id) {
    return id.substring(0, id.lastIndexOf(':'));
  }

  public Answer acquire(Request request, boolean push) {
    List<?> reply = (List<?>) run("acquire", request.name(), arguments(request, push));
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
    String digest = digest("acquire");
    try (Pipeline pipeline = redis.pipelined()) {
      requests.forEach(
          r -> pipeline.evalsha(digest, List.of(r.name(), COUNTER), timed(arguments(r, true))));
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
      request.join() ? Store.PATIENCE_MILLIS : 0,
      request.stamp(),
      push ? clientOf(request.id()) : "",
      request.beside()
    };
    return request.beside() == null ? Arrays.copyOf(all, all.length - 1) : all;
  }

  public boolean renew(String name, String id, long token, Term term, Owner owner) {
    int fixed = term.fixed() ? 1 : 0;
    return run(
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
    int unused = release.unused() ? 1 : 0;
    return run("release", release.name(), release.id(), unused, release.barMillis()).equals(1L);
  }

  public boolean adoptToken(String name, String id, long token, long agreed) {
    return run("adopt", name, id, token, agreed).equals(1L);
  }

  public boolean evict(String name, List<String> ids) {
    return run("evict", name, Stream.concat(Stream.of(""), ids.stream()).toArray()).equals(1L);
  }

  public Snapshot inspect(String name) {
    List<?> reply = (List<?>) run("inspect", name);
    return new Snapshot(
        name, reply.stream().skip(2).map(Scripts::holding).toList(), (int) number(reply, 1));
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

  /** How many Redis commands the last script ran. */
  public long calls() {
    return calls;
  }

  /** Whether the last script did without the general steps. */
  public boolean tookShortcut() {
    return tookShortcut;
  }

  /** The {@code PTTL} of the last script's key. */
  public long ttl() {
    return ttl;
  }

  private Object run(String script, String name, Object... arguments) {
    List<?> reply =
        (List<?>) redis.evalsha(digest(script), List.of(name, COUNTER), timed(arguments));
    for (Object message : (List<?>) reply.get(1)) {
      messages.add(((List<?>) message).get(0) + " " + ((List<?>) message).get(1));
    }
    calls = number(reply, 2);
    ttl = number(reply, 3);
    tookShortcut = number(reply, 4) == 0;
    return reply.get(0);
  }

  private List<String> timed(Object[] arguments) {
    return Stream.concat(Stream.of(micros.getAsLong()), Stream.of(arguments))
        .map(String::valueOf)
        .toList();
  }

  private String digest(String script) {
    return digests.computeIfAbsent(
        script,
        unused ->
            redis.scriptLoad(read("harness.lua").replace("--script", source(script + ".lua"))));
  }

  private static String source(String file) {
    return read("/io/holdfast/internal/redis/" + file)
        .lines()
        .map(line -> line.startsWith(INCLUDE) ? source(line.substring(INCLUDE.length())) : line)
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
