package io.holdfast.internal.redis.transport;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.redis.transport.Pipeline.Use;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * One server and the pipelines to it. Renewals have their own, so that they wait behind nothing
 * else. So do acquisitions when replicas must confirm them, so that no release waits behind a
 * {@code WAIT}. So do queries such as {@code SCAN}, on which a proxy may close the connection. A
 * pipeline has no thread and no connection until it is used.
 *
 * <p>While the application's code keeps the renewals' pipeline from logging in, they share another
 * pipeline's connection, and as a last resort the subscriber gives up its own.
 */
public final class Node {
  public final HostAndPort address;
  final ServerAddress location;
  final BlockingTasks logins;
  final int acks;

  /** The subscriptions that are connected, or connecting, to this server. */
  final Set<Subscription> subscriptions = ConcurrentHashMap.newKeySet();

  private final Dialer dialer;
  private final Routing router;
  private final Pipeline commands;
  private final Pipeline grants;

  /**
   * By how long each waits for a reply before it tries a new connection. A short lease cannot wait
   * long, and a long one must not be lost because Redis is too slow for the short.
   */
  private final NavigableMap<Long, Pipeline> renewals = new TreeMap<>();

  private final Pipeline queries;
  private final List<Pipeline> pipelines;

  public Node(Routing router, HostAndPort address, Dialer dialer, int acks) {
    this.router = router;
    this.address = address;
    this.dialer = dialer;
    this.acks = acks;
    location = dialer.locate(address, router.threads(), this::moved);
    logins = new BlockingTasks(router.threads(), "login");
    commands = new Pipeline(this, Use.COMMANDS, router.timeout());
    grants = acks > 0 ? new Pipeline(this, Use.GRANTS, router.timeout()) : commands;
    long limit = router.renewalLimit();
    do {
      renewals.put(limit, new Pipeline(this, Use.RENEWALS, limit));
      limit /= 2;
    } while (limit >= Routing.SHORTEST_RENEWAL_LIMIT);
    queries = new Pipeline(this, Use.QUERIES, router.timeout());
    List<Pipeline> all = new ArrayList<>(acks > 0 ? List.of(commands, grants) : List.of(commands));
    all.addAll(renewals.values());
    all.add(queries);
    pipelines = List.copyOf(all);
  }

  public void submit(Call<?> call) {
    submit(call, Io.BACKGROUND);
  }

  public void submit(Call<?> call, Io io) {
    if (!pipelineFor(call).submit(call, io)) {
      router.reroute(call);
    }
  }

  /** Sends the acquires and releases that were submitted as {@link Io#BATCHED}. */
  public void flush(Io io) {
    if (commands != grants) {
      commands.flush(Io.BACKGROUND);
    }
    grants.flush(io);
  }

  /** Sends a command to this very server, whatever its role. */
  public <T> Call<T> ask(byte[][] command, Function<Object, T> decoder) {
    Call<T> call = Call.command(System.nanoTime() + timeout(), Call.NO_SLOT, command, decoder);
    submit(call);
    return call;
  }

  /** What is probably wrong, until a connection has worked. Takes no lock. */
  public String setUpAdvice() {
    if (location.wasEverReached()) {
      return "";
    }
    for (Pipeline pipeline : pipelines) {
      RedisConnection latest = pipeline.latestConnection();
      String party = latest.waitingFor();
      String advice = party == null ? latest.advice() : "Still waiting for " + party;
      if (!advice.isEmpty()) {
        return advice;
      }
    }
    return "";
  }

  /** Whether a connection has ever logged in. */
  public boolean wasEverReached() {
    return location.wasEverReached();
  }

  public boolean isIdle() {
    return pipelines.stream().allMatch(Pipeline::isIdle);
  }

  public long sweep(long now, long limit) {
    location.tick(now);
    byte[][] auth = dialer.accessToken();
    if (auth != null) {
      pipelines.forEach(pipeline -> pipeline.renewLogin(auth));
      subscriptions.forEach(subscription -> subscription.renewLogin(auth));
    }
    long next = limit;
    for (Pipeline pipeline : pipelines) {
      next = pipeline.sweep(now, next);
    }
    return next;
  }

  /** Fails the calls in flight, and gives those that were never sent back to the router. */
  public void close(StoreException failure) {
    List<Call<?>> unsent = new ArrayList<>();
    pipelines.forEach(pipeline -> unsent.addAll(pipeline.close(failure)));
    subscriptions.forEach(Subscription::move);
    unsent.forEach(router::reroute);
  }

  /** A connection failed, so the idle ones are probably dead too. */
  public void failed() {
    location.markSuspect();
    pipelines.forEach(Pipeline::dropIfIdle);
    router.suspect(this);
  }

  /** As {@link #failed()}, unless the pipeline carries only queries, which no lock depends on. */
  void failed(Pipeline pipeline) {
    if (pipeline != queries) {
      failed();
    }
  }

  /** The pipeline's login is slow or has failed, and the application's code may be the cause. */
  void stalled(Pipeline pipeline) {
    if (!renewals.containsValue(pipeline)) {
      return;
    }
    Pipeline host = grants.isUsable() ? grants : commands.isUsable() ? commands : null;
    if (host == null) {
      subscriptions.forEach(
          subscription -> subscription.handOver(loggedIn -> adopt(loggedIn, pipeline)));
      return;
    }
    // That connection may be dead too, and the renewal then needs the time for another try.
    long deadline = System.nanoTime() + router.renewalLimit();
    for (Call<?> call : pipeline.takeQueue()) {
      call.endBy(deadline);
      if (!host.submit(call, Io.BACKGROUND)) {
        router.reroute(call);
      }
    }
  }

  void rejected(
      Pipeline pipeline, RedisConnection connection, Call<?> call, JedisDataException error) {
    // A late error from the previous address is no reason to close connections to the new one.
    if (!connection.isObsolete()) {
      reconnectIfNeeded(pipeline, connection, error);
    }
    if (Failures.code(error).equals("NOSCRIPT") && ++call.timesUnknown <= 2) {
      // One call takes the script's text along for all. Behind a proxy that may not reach every
      // server, so a call that is rejected again carries the text itself.
      connection.forget(call.script());
      submit(call);
    } else {
      router.rejected(this, call, error);
    }
  }

  @Nullable StoreException open(RedisConnection connection, Runnable whileWaiting) {
    return dialer.open(connection, this, whileWaiting);
  }

  boolean runsApplicationCode() {
    return dialer.runsApplicationCode();
  }

  long renewalLimit() {
    return router.renewalLimit();
  }

  long timeout() {
    return router.timeout();
  }

  IoThreads threads() {
    return router.threads();
  }

  /** The name, and the address in use. */
  @Override
  public String toString() {
    return location.toString();
  }

  private Pipeline pipelineFor(Call<?> call) {
    if (call.isQuery()) {
      return queries;
    }
    if (call.renewedLease() == 0) {
      return call.mayNeedReplicas() ? grants : commands;
    }
    // A renewal is sent after a third of the lease, so this leaves a third for the next try.
    Map.Entry<Long, Pipeline> fitting = renewals.floorEntry(call.renewedLease() / 3);
    return (fitting != null ? fitting : renewals.firstEntry()).getValue();
  }

  private void reconnectIfNeeded(
      Pipeline pipeline, RedisConnection connection, JedisDataException error) {
    String code = Failures.code(error);
    if (code.equals("NOAUTH")) {
      // A new connection gets fresh credentials. The others may have logged in with later ones.
      failed(pipeline);
      pipeline.drop(givenUp(connection, error));
    } else if (pipeline != queries && (code.equals("READONLY") || code.equals("MASTERDOWN"))) {
      // A new connection looks the name up again, and checks the role.
      location.avoid(requireNonNull(connection.target()));
      StoreException failure = givenUp(connection, error);
      pipelines.forEach(each -> each.drop(failure));
      router.suspect(this);
    }
  }

  private static StoreException givenUp(RedisConnection connection, JedisDataException error) {
    return new StoreException(Kind.UNKNOWN, Failures.describe(connection, error), null);
  }

  /**
   * Takes over a connection. The pipeline for commands is preferred, because it can carry both
   * releases and renewals.
   */
  private void adopt(RedisConnection loggedIn, Pipeline stalled) {
    if (!commands.adopt(loggedIn) && !stalled.adopt(loggedIn)) {
      loggedIn.abort();
    }
  }

  private void moved() {
    subscriptions.forEach(Subscription::closeIfObsolete);
    pipelines.forEach(Pipeline::closeIfObsolete);
  }
}
