package io.holdfast.internal.redis.interop;

import static io.holdfast.internal.redis.transport.Resp.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.scripts.Keys;
import io.holdfast.internal.redis.scripts.LockScript;
import io.holdfast.internal.redis.topology.Router;
import io.holdfast.internal.redis.transport.Call;
import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.StoreException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Shares locks with Redisson, by running the scripts that can grant, shorten or free a lock inside
 * {@code interop.lua}, which describes the protocol.
 *
 * <p>A lock has two side keys. The <em>waiting room</em> keeps our queue while we have no holder,
 * and the other records which library's turn it is. Their hash tag is the name of a token counter,
 * which puts them into the lock's slot and, having the byte 0xFF, out of every name's way.
 *
 * <p>Both side keys start with {@code redisson_holdfast:} and expire by themselves.
 *
 * <p>Holdfast hands a lock straight to its next waiter, so it has to make way for Redisson on
 * purpose:
 *
 * <ul>
 *   <li>After 20 ms with a Redisson client subscribed as a waiter, it stays out for as long as it
 *       had the lock, 140 ms at most, or until Redisson stops waiting.
 *   <li>After 1 s of exclusive use with no visible waiter, it stays out for 140 ms, which covers
 *       the default back-off of Redisson's spin lock. A lone {@code tryLock()} still succeeds.
 * </ul>
 *
 * <p>In the other direction, Holdfast's waiters race for the free lock as Redisson's own clients
 * do. They have a fair chance at each release, but no bound on their wait.
 *
 * <p>A release publishes on Redisson's channels. A Redisson waiter can still miss its wake-up, and
 * then sleeps until the end of the lease that it last saw. That happens if:
 *
 * <ul>
 *   <li>the waiter ahead of it in a fair lock dies or gives up, since we wake only the first;
 *   <li>its client has several waiters that are not asleep yet, since Redisson keeps a wake-up for
 *       only one;
 *   <li>the one waiter that was woken gives up, and the holder's lease then runs out with no
 *       release.
 * </ul>
 *
 * <p>Redisson cannot unlock a name with stray braces on a Cluster. Holdfast can, and keeps no
 * Redisson token counter for it. Behind a sharding proxy, such a name fails with {@code CROSSSLOT}
 * in both libraries.
 */
public final class Interop {
  private static final Map<LockScript, LockScript> WRAPPERS =
      Map.of(
          LockScript.ACQUIRE, LockScript.INTEROP_ACQUIRE,
          LockScript.RENEW, LockScript.INTEROP_RENEW,
          LockScript.RELEASE, LockScript.INTEROP_RELEASE,
          LockScript.EVICT, LockScript.INTEROP_EVICT);

  private final Keys keys;
  private final Keys unprefixed = new Keys("");
  private final String prefix;
  private final boolean cluster;
  private final boolean tokens;
  private final @Nullable InteropChannels channels;

  public Interop(Settings settings, Router router, Keys keys, String client, Listener listener) {
    this.keys = keys;
    prefix = settings.prefix();
    cluster = router.isCluster();
    tokens = settings.redissonTokens();
    channels = settings.poll() ? null : new InteropChannels(router, cluster, client, listener);
  }

  /** The call that stands in for an acquire, a renewal, a release or an eviction. */
  public <T> Call<T> call(
      long deadline,
      LockScript script,
      String name,
      byte[][] arguments,
      Function<Object, T> decoder) {
    byte[] key = keys.lock(name);
    int slot = Keys.slot(key);
    String tag = tag(prefix + name);
    List<byte[]> declared = new ArrayList<>();
    declared.addAll(
        List.of(key, keys.counter(slot), sideKey("room", key, slot), sideKey("turn", key, slot)));
    byte[] queue = bytes("redisson_lock_queue:" + tag);
    byte[] token = bytes("redisson_lock_token:" + tag);
    // Stray braces scatter Redisson's keys over a cluster, where it then cannot use them either.
    if (!cluster || (Keys.slot(queue) == slot && Keys.slot(token) == slot)) {
      declared.addAll(tokens ? List.of(queue, token) : List.of(queue));
    }
    byte[][] all = Arrays.copyOf(arguments, arguments.length + 2);
    all[all.length - 2] = bytes(tag);
    all[all.length - 1] = bytes(cluster);
    Function<Object, T> listening =
        reply -> {
          if (channels != null && isBehindRedisson(reply)) {
            channels.watch(name, tag, slot);
          }
          return decoder.apply(reply);
        };
    LockScript wrapper = requireNonNull(WRAPPERS.get(script));
    return wrapper.call(deadline, slot, declared.toArray(byte[][]::new), all, listening);
  }

  /**
   * Reads the lock's waiting room too, beside what is being read at its own key. The hash may move
   * between the two reads, so {@code merge} must not add them up.
   */
  public <T> CompletableFuture<T> withWaitingRoom(
      String name,
      CompletableFuture<T> lock,
      Function<byte[], CompletableFuture<T>> read,
      BinaryOperator<T> merge) {
    byte[] key = keys.lock(name);
    CompletableFuture<T> result = new CompletableFuture<>();
    Futures.whenDone(
        lock.thenCombine(read.apply(sideKey("room", key, Keys.slot(key))), merge),
        (both, failure) -> {
          if (failure == null) {
            result.complete(both);
          } else {
            result.completeExceptionally(StoreException.of(failure));
          }
        });
    return result;
  }

  public void close() {
    if (channels != null) {
      channels.close();
    }
  }

  /** How Redisson spells a lock's key inside the names of its other keys and its channels. */
  private static String tag(String key) {
    return key.contains("{") ? key : "{" + key + "}";
  }

  private static boolean isBehindRedisson(Object reply) {
    return reply instanceof List<?> parts
        && parts.size() > 4
        && Resp.text(parts.get(0)).equals("queued");
  }

  private byte[] sideKey(String kind, byte[] lock, int slot) {
    String slotTag = new String(unprefixed.counter(slot), ISO_8859_1);
    String key = "redisson_holdfast:{" + slotTag + "}" + kind + ":" + new String(lock, ISO_8859_1);
    return key.getBytes(ISO_8859_1);
  }
}
