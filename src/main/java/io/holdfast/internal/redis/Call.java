package io.holdfast.internal.redis;

import io.holdfast.internal.store.StoreException;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One command on its way, and its result. It is in one place at a time, and its fields belong to
 * whoever has it. Only completing it is open to any thread.
 */
final class Call<T> extends CompletableFuture<T> {
  /** The slot of a call that is meant for one particular node. */
  static final int NO_SLOT = -1;

  private static final byte[][] NO_KEYS = {};
  private static final byte[][] ASKING = Resp.words("ASKING");

  final int slot;

  long deadline;

  /** How often a node has passed this call on or put it off. */
  int detours;

  /** Whether it goes to a node that is still importing the slot. */
  boolean asking;

  /** Whether the node has said that it does not know the script. */
  boolean inFull;

  private final @Nullable Script script;
  private final byte[][] arguments;
  private final Function<Object, T> decoder;
  private byte[][] keys;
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

  static <T> Call<T> command(long deadline, int slot, byte[][] words, Function<Object, T> decoder) {
    return new Call<>(deadline, slot, null, NO_KEYS, words, decoder);
  }

  static <T> Call<T> script(
      long deadline,
      int slot,
      Script script,
      byte[][] keys,
      byte[][] arguments,
      Function<Object, T> decoder) {
    return new Call<>(deadline, slot, script, keys, arguments, decoder);
  }

  /** Names the replies that count only once {@code holdfast.replica-acks} replicas have them. */
  Call<T> confirming(Predicate<Object> replies) {
    needsReplicas = replies;
    return this;
  }

  boolean mayNeedReplicas() {
    return needsReplicas != null;
  }

  boolean needsReplicas(Object reply) {
    return needsReplicas != null && needsReplicas.test(reply);
  }

  boolean isRenewal() {
    return script == Script.RENEW;
  }

  /** Brings the deadline forward to this time, unless it is earlier already. */
  void endBy(long time) {
    deadline = time - deadline < 0 ? time : deadline;
  }

  /** Stops declaring the token counter, if the script can do without. Returns whether it did. */
  boolean dropCounter() {
    if (keys.length == 1 || script == null || !script.worksOnLockAlone()) {
      return false;
    }
    keys = Arrays.copyOf(keys, 1);
    return true;
  }

  void write(Wire wire) throws IOException {
    if (asking) {
      wire.write(ASKING);
    }
    if (script == null) {
      wire.write(arguments);
    } else {
      wire.write(script, inFull, keys, arguments);
    }
  }

  Object read(Wire wire) {
    if (asking) {
      wire.read();
    }
    return wire.read();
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
