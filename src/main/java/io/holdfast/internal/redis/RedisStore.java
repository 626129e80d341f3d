package io.holdfast.internal.redis;

import static io.holdfast.internal.redis.transport.Resp.bytes;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.interop.Interop;
import io.holdfast.internal.redis.scripts.Arguments;
import io.holdfast.internal.redis.scripts.Keys;
import io.holdfast.internal.redis.scripts.LockScript;
import io.holdfast.internal.redis.scripts.Replies;
import io.holdfast.internal.redis.scripts.Replies.Removal;
import io.holdfast.internal.redis.topology.Router;
import io.holdfast.internal.redis.transport.Call;
import io.holdfast.internal.redis.transport.Resp;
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
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * Each operation of a store as a call of a script, or on a crowded lock as several {@link Steps}.
 */
final class RedisStore implements Server {
  private final Settings settings;
  private final Router router;
  private final Keys keys;
  private final Slots slots;
  private final Renewals renewals;
  private final Map<HostAndPort, String> shardNames = new ConcurrentHashMap<>();
  private final AtomicBoolean refusedRelease = new AtomicBoolean();
  private final String address;
  private final String client;
  private final byte[] channel;
  private final @Nullable Inbox inbox;
  private final @Nullable Interop interop;

  RedisStore(Settings settings, Router router, String address, String client, Listener listener) {
    this.settings = settings;
    this.router = router;
    this.address = address;
    this.client = client;
    keys = new Keys(settings.prefix());
    slots = new Slots(router.isCluster());
    renewals = new Renewals(router, keys, slots, this::renewAlone);
    interop =
        settings.redissonInterop() ? new Interop(settings, router, keys, client, listener) : null;
    if (settings.poll()) {
      channel = new byte[0];
      inbox = null;
    } else {
      channel = bytes(keys.channel(client));
      inbox = new Inbox(router, keys, client, listener, settings);
    }
  }

  void start() {
    router.start(inbox == null ? () -> {} : inbox.subscription::move);
    new EvictionCheck(router, address).run();
    if (inbox != null) {
      inbox.subscription.start();
    }
  }

  @Override
  public CompletableFuture<Answer> acquire(Request request, Io io) {
    return acquire(request, io, router.deadline());
  }

  /** With interop a heartbeat also decides whose turn it is, which a batch cannot. */
  @Override
  public List<CompletableFuture<Answer>> acquireAll(List<Request> requests) {
    if (interop != null) {
      return Server.super.acquireAll(requests);
    }
    long deadline = router.deadline();
    return new Heartbeats(
            router, keys, channel, deadline, request -> acquire(request, Io.BACKGROUND, deadline))
        .send(requests);
  }

  /**
   * A proxy that sends a script to the server of its first key does no harm. Where the earlier lock
   * is on another server, the request is answered "busy", and the caller then asks again.
   */
  @Override
  public boolean canChain(String earlier, String later) {
    return interop == null
        && (slots.mayMix() || Keys.slot(keys.lock(earlier)) == Keys.slot(keys.lock(later)));
  }

  private CompletableFuture<Answer> acquire(Request request, Io first, long deadline) {
    CompletableFuture<Answer> answer =
        Steps.untilAnswered(
            first,
            deadline,
            io -> router.send(acquireCall(request, deadline).confirming(Replies::isGrant), io));
    return request.after() == null ? answer : answer.exceptionally(this::busyIfAcrossSlots);
  }

  private Call<Optional<Answer>> acquireCall(Request request, long deadline) {
    byte[][] arguments = Arguments.acquire(request, channel);
    Function<Object, Optional<Answer>> decoder =
        reply -> noted(Replies.answer(request.id(), reply));
    if (request.after() == null) {
      return call(deadline, LockScript.ACQUIRE, request.name(), arguments, decoder);
    }
    byte[] key = keys.lock(request.name());
    int slot = Keys.slot(key);
    byte[][] all = {key, keys.counter(slot), keys.lock(request.after().name())};
    return LockScript.ACQUIRE.call(deadline, slot, all, arguments, decoder);
  }

  private Answer busyIfAcrossSlots(Throwable failure) {
    if (!slots.noteIfRefused(failure)) {
      throw StoreException.of(failure);
    }
    return new Answer.Busy(null, 0, 0);
  }

  @Override
  public CompletableFuture<Boolean> renew(
      String name, String id, long token, Term term, Owner owner) {
    return renewals.takes(term)
        ? renewals.renew(name, id, token, term, owner)
        : renewAlone(name, id, token, term, owner);
  }

  private CompletableFuture<Boolean> renewAlone(
      String name, String id, long token, Term term, Owner owner) {
    byte[][] arguments = Arguments.renew(id, token, term, owner);
    Call<Boolean> call = renewal(name, term.fixed(), arguments, Replies::isYes);
    if (!term.fixed()) {
      // Callers ask for fixed terms, in any number, and must not hold up the renewals.
      call = call.asRenewal(MILLISECONDS.toNanos(term.leaseMillis()));
    }
    return router.send(call.confirming(Replies::isYes));
  }

  @Override
  public CompletableFuture<Optional<Extended>> extendReservation(
      String name, String id, long leaseMillis) {
    byte[][] arguments = Arguments.extendReservation(id, leaseMillis);
    Call<Optional<Extended>> call = renewal(name, true, arguments, Replies::extended);
    return router.send(call.confirming(reply -> Replies.extended(reply).isPresent()));
  }

  private <T> Call<T> renewal(
      String name, boolean fixed, byte[][] arguments, Function<Object, T> decoder) {
    long deadline = router.deadline();
    if (interop != null && fixed) {
      // A fixed term can shorten the TTL, and Redisson's waiters then have to be told.
      return interop.call(deadline, LockScript.RENEW, name, arguments, decoder);
    }
    // A second key would be refused while the slot is half moved.
    byte[][] alone = {keys.lock(name)};
    return LockScript.RENEW.call(deadline, Keys.slot(alone[0]), alone, arguments, decoder);
  }

  @Override
  public CompletableFuture<Boolean> release(Release release, Io io) {
    byte[][] arguments = Arguments.release(release);
    String name = release.name();
    long deadline = router.deadline();
    Call<Removal> call =
        router.send(call(deadline, LockScript.RELEASE, name, arguments, Replies::removal), io);
    if (!release.unused()) {
      Futures.whenDone(call, (removal, failure) -> warnIfRefused(failure));
    }
    return Steps.finishing(call, deadline, () -> evictBatch(deadline, name, List.of()));
  }

  @Override
  public void flush(Io io) {
    router.flush(io);
  }

  @Override
  public CompletableFuture<Boolean> adoptToken(String name, String id, long token, long agreed) {
    byte[][] arguments = Arguments.adopt(id, token, agreed);
    Call<Boolean> call = call(router.deadline(), LockScript.ADOPT, name, arguments, Replies::isYes);
    return router.send(call.confirming(Replies::isYes));
  }

  @Override
  public CompletableFuture<Snapshot> inspect(String name) {
    Function<byte[], CompletableFuture<Snapshot>> read =
        key -> Steps.read(router, name, key, router::send);
    CompletableFuture<Snapshot> lock = read.apply(keys.lock(name));
    return interop == null
        ? lock
        : interop.withWaitingRoom(
            name,
            lock,
            read,
            (own, room) ->
                new Snapshot(name, own.holdings(), Math.max(own.waiters(), room.waiters())));
  }

  @Override
  public CompletableFuture<List<QueuedWaiter>> queue(String name) {
    Function<byte[], CompletableFuture<List<QueuedWaiter>>> read =
        key -> Steps.readQueue(router, key);
    CompletableFuture<List<QueuedWaiter>> queue = read.apply(keys.lock(name));
    return interop == null
        ? queue
        : interop.withWaitingRoom(
            name, queue, read, (own, room) -> own.size() < room.size() ? room : own);
  }

  @Override
  public CompletableFuture<WaitReports> exchangeReports(byte[] report) {
    byte[][] key = {keys.reports()};
    byte[][] arguments = Arguments.reports(client, report);
    return router.send(
        LockScript.REPORTS.call(
            router.deadline(), Keys.slot(key[0]), key, arguments, Replies::reports));
  }

  @Override
  public CompletableFuture<Boolean> evict(String name, List<String> ids) {
    return Steps.inBatches(
        ids,
        batch -> {
          long deadline = router.deadline();
          return Steps.finishing(
              evictBatch(deadline, name, batch),
              deadline,
              () -> evictBatch(deadline, name, List.of()));
        });
  }

  @Override
  public CompletableFuture<List<Snapshot>> list(String namePrefix, int limit) {
    return new Search(router, keys, this::readForList, namePrefix, limit).run();
  }

  /** Asks every primary, since a lock may be on any of them. */
  @Override
  public CompletableFuture<Void> ping() {
    long deadline = router.deadline();
    CompletableFuture<Void> result = new CompletableFuture<>();
    Futures.whenDone(
        router.discovered().thenCompose(known -> pingPrimaries(deadline)),
        (done, failure) -> {
          if (failure == null) {
            result.complete(null);
          } else {
            result.completeExceptionally(StoreException.of(failure));
          }
        });
    return result;
  }

  @Override
  public boolean pushes() {
    return inbox != null && inbox.subscription.isSubscribed();
  }

  @Override
  public String address() {
    return address;
  }

  @Override
  public String addressOf(String name) {
    HostAndPort shard = router.isCluster() ? router.owner(Keys.slot(keys.lock(name))) : null;
    return shard == null ? address : shardNames.computeIfAbsent(shard, HostAndPort::toString);
  }

  @Override
  public String setUpAdvice(String name) {
    return router.setUpAdvice(Keys.slot(keys.lock(name)));
  }

  @Override
  public void close() {
    if (inbox != null) {
      inbox.subscription.close();
    }
    if (interop != null) {
      interop.close();
    }
    router.close();
    renewals.close();
  }

  /**
   * A release never fails for its caller, so nothing else would show that locks stay taken. A login
   * that has expired is mended by the retry.
   */
  private void warnIfRefused(@Nullable Throwable failure) {
    StoreException cause = failure == null ? null : StoreException.of(failure);
    if (cause != null
        && !cause.worthRetrying()
        && !String.valueOf(cause.getMessage()).contains("NOAUTH")
        && !refusedRelease.getAndSet(true)) {
      String message = "Redis refuses to release locks, which stay taken until their leases end: ";
      router
          .threads()
          .log(RedisStore.class)
          .log(Level.WARNING, settings.withOwnKeys(message + cause.getMessage()));
    }
  }

  private Optional<Answer> noted(Optional<Answer> answer) {
    if (inbox != null && answer.orElse(null) instanceof Answer.Queued) {
      inbox.expectMessage();
    }
    return answer;
  }

  private CompletableFuture<Snapshot> readForList(String name) {
    return Steps.read(router, name, keys.lock(name), call -> router.send(call.asQuery()));
  }

  private CompletableFuture<Removal> evictBatch(long deadline, String name, List<String> ids) {
    byte[][] arguments = Arguments.evict(keys.channel(""), ids);
    return router.send(call(deadline, LockScript.EVICT, name, arguments, Replies::removal));
  }

  private CompletableFuture<Void> pingPrimaries(long deadline) {
    List<Call<Object>> pings = new ArrayList<>();
    for (var primary : router.primaries()) {
      Call<Object> ping = Call.command(deadline, Call.NO_SLOT, Resp.words("PING"), pong -> pong);
      router.node(primary).submit(ping);
      pings.add(ping);
    }
    return CompletableFuture.allOf(pings.toArray(CompletableFuture<?>[]::new));
  }

  private <T> Call<T> call(
      long deadline,
      LockScript script,
      String name,
      byte[][] arguments,
      Function<Object, T> decoder) {
    if (interop != null) {
      return interop.call(deadline, script, name, arguments, decoder);
    }
    byte[] key = keys.lock(name);
    int slot = Keys.slot(key);
    return script.call(deadline, slot, new byte[][] {key, keys.counter(slot)}, arguments, decoder);
  }
}
