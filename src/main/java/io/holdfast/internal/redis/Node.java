package io.holdfast.internal.redis;

import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * One server and the lanes to it. Renewals have their own, so that they wait behind nothing else.
 * So do acquisitions when replicas must confirm them, so that no release waits behind a {@code
 * WAIT}. A lane has no thread and no connection until it is used.
 */
final class Node {
  final HostAndPort address;

  private final Dialer dialer;
  private final Router router;
  private final Lane commands;
  private final Lane grants;
  private final Lane renewals;
  private final List<Lane> lanes;

  Node(Router router, HostAndPort address, Dialer dialer, int acks) {
    this.router = router;
    this.address = address;
    this.dialer = dialer;
    commands = new Lane(this, "commands", 0, false, router.timeout);
    grants = acks > 0 ? new Lane(this, "grants", acks, false, router.timeout) : commands;
    renewals = new Lane(this, "renewals", acks, true, router.renewalLimit);
    lanes = acks > 0 ? List.of(commands, grants, renewals) : List.of(commands, renewals);
  }

  void submit(Call<?> call, boolean mayBlock) {
    Lane lane = call.isRenewal() ? renewals : call.mayNeedReplicas() ? grants : commands;
    if (!lane.submit(call, mayBlock)) {
      router.reroute(call);
    }
  }

  /** Sends a command to this very server, whatever its role. */
  <T> Call<T> ask(byte[][] command, Function<Object, T> decoder) {
    Call<T> call = Call.command(router.deadline(), Call.NO_SLOT, command, decoder);
    submit(call, false);
    return call;
  }

  boolean isIdle() {
    return lanes.stream().allMatch(Lane::isIdle);
  }

  long sweep(long now, long limit) {
    long next = limit;
    for (Lane lane : lanes) {
      next = lane.sweep(now, next);
    }
    return next;
  }

  /** Gives up every connection, because the server behind them is no longer the right one. */
  void reconnect(String reason) {
    StoreException failure = new StoreException(Kind.UNKNOWN, address + " " + reason, null);
    lanes.forEach(lane -> lane.drop(failure));
  }

  /** Fails the calls in flight, and gives those that were never sent back to the router. */
  void close(StoreException failure) {
    List<Call<?>> unsent = new ArrayList<>();
    lanes.forEach(lane -> unsent.addAll(lane.close(failure)));
    unsent.forEach(router::reroute);
  }

  /** A connection failed, so the idle ones are probably dead too. */
  void failed() {
    lanes.forEach(Lane::dropIfIdle);
    router.suspect(this);
  }

  void rejected(Call<?> call, JedisDataException error) {
    router.rejected(this, call, error);
  }

  @Nullable StoreException open(Wire wire) {
    return dialer.open(wire, address);
  }

  long timeout() {
    return router.timeout;
  }

  IoThreads threads() {
    return router.threads;
  }
}
