package io.holdfast.internal.redis.transport;

import io.holdfast.internal.store.StoreException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One command and its future result. It is in one queue or batch at a time, whose owner alone uses
 * its fields. Any thread may complete it.
 */
public final class Call<T> extends CompletableFuture<T> {
  /** The slot of a call that is meant for one particular node. */
  public static final int NO_SLOT = -1;

  private static final byte[][] NO_KEYS = {};
  private static final byte[][] ASKING = Resp.words("ASKING");

  public final int slot;

  long deadline;

  /** How often a node has said that it does not know the script. */
  int timesUnknown;

  private final @Nullable Script script;
  private final byte[][] arguments;
  private final Function<Object, T> decoder;
  private byte[][] keys;
  private int retries;
  private boolean asking;
  private long renewedLease;
  private boolean query;
  private boolean worksOnFirstKey;
  private @Nullable Predicate<Object> needsReplicas;

  private Call(
      long deadline,
      int slot,
      @Nullable Script script,
      byte[][] keys,
      byte[][] arguments,
      Function<Object, T> decoder) {
    this.deadline = deadline;
    this.slot = slot;
    this.script = script;
    this.keys = keys;
    this.arguments = arguments;
    this.decoder = decoder;
  }

  public static <T> Call<T> command(
      long deadline, int slot, byte[][] words, Function<Object, T> decoder) {
    return new Call<>(deadline, slot, null, NO_KEYS, words, decoder);
  }

  public static <T> Call<T> script(
      long deadline,
      int slot,
      Script script,
      byte[][] keys,
      byte[][] arguments,
      Function<Object, T> decoder) {
    return new Call<>(deadline, slot, script, keys, arguments, decoder);
  }

  /**
   * Makes the matching replies wait until {@code holdfast.replica-acks} replicas have the write.
   */
  public Call<T> confirming(Predicate<Object> replies) {
    needsReplicas = replies;
    return this;
  }

  /** Sends the call on a connection that is reserved for renewing leases of about this length. */
  public Call<T> asRenewal(long leaseNanos) {
    renewedLease = leaseNanos;
    return this;
  }

  /** Sends the call on a connection that no lock uses, since a server may close it or be slow. */
  public Call<T> asQuery() {
    query = true;
    return this;
  }

  /** Says whether the script can do its main work when given only its first key. */
  public Call<T> worksOnFirstKey(boolean works) {
    worksOnFirstKey = works;
    return this;
  }

  /** Says whether the call goes to a node that is still importing the slot. */
  public void setAsking(boolean asking) {
    this.asking = asking;
  }

  /** Notes that a node has redirected the call or put it off, and returns how often that was. */
  public int countRetry() {
    return ++retries;
  }

  public long nanosLeft() {
    return deadline - System.nanoTime();
  }

  boolean mayNeedReplicas() {
    return needsReplicas != null;
  }

  boolean needsReplicas(Object reply) {
    return needsReplicas != null && needsReplicas.test(reply);
  }

  /** In nanoseconds, or zero if the call is no renewal. */
  long renewedLease() {
    return renewedLease;
  }

  boolean isQuery() {
    return query;
  }

  @Nullable Script script() {
    return script;
  }

  /** Brings the deadline forward to this time, unless it is earlier already. */
  void endBy(long time) {
    deadline = time - deadline < 0 ? time : deadline;
  }

  /**
   * Stops declaring all keys but the first, if the script can do without them. Returns whether it
   * did.
   */
  public boolean dropOptionalKeys() {
    if (keys.length <= 1 || !worksOnFirstKey) {
      return false;
    }
    keys = Arrays.copyOf(keys, 1);
    return true;
  }

  void write(RedisConnection connection) {
    if (asking) {
      connection.write(ASKING);
    }
    if (script == null) {
      connection.write(arguments);
    } else {
      connection.write(script, timesUnknown > 1, keys, arguments);
    }
  }

  Object read(RedisConnection connection) {
    if (asking) {
      connection.read();
    }
    return connection.read();
  }

  /** Throws, and leaves the call open, if the reply cannot be this command's. */
  void answer(Object reply) {
    try {
      complete(decoder.apply(reply));
    } catch (StoreException e) {
      completeExceptionally(e);
    }
  }
}
