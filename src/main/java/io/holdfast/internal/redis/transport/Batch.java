package io.holdfast.internal.redis.transport;

import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisDataException;

/** Calls that go out in one write, with one {@code WAIT} after them where replicas must confirm. */
final class Batch {
  final List<Call<?>> calls;
  final long sentAt;

  private final Node node;
  private final Lane lane;
  private final int acks;

  /** The replies that have been read and not yet delivered. */
  private final @Nullable Object[] replies;

  private @Nullable StoreException unconfirmed;
  private @Nullable StoreException garbled;

  Batch(Node node, Lane lane, List<Call<?>> calls, long sentAt) {
    this.node = node;
    this.lane = lane;
    this.calls = calls;
    acks = node.acks > 0 && calls.stream().anyMatch(Call::mayNeedReplicas) ? node.acks : 0;
    this.sentAt = sentAt;
    replies = new Object[calls.size()];
  }

  void write(Wire wire, long replyLimit) throws IOException {
    for (Call<?> call : calls) {
      call.write(wire);
    }
    if (acks > 0) {
      // A third, so that a call that queued behind one fruitless WAIT still hears why it failed.
      long millis = Math.max(1, replyLimit / 3_000_000);
      wire.write(new byte[][] {Resp.bytes("WAIT"), Resp.bytes(acks), Resp.bytes(millis)});
    }
    wire.flush();
  }

  void read(Wire wire) {
    for (int i = 0; i < replies.length; i++) {
      replies[i] = calls.get(i).read(wire);
    }
    if (acks > 0) {
      for (int i = 0; i < replies.length; i++) {
        Object reply = replies[i];
        if (reply != null && !calls.get(i).needsReplicas(reply)) {
          deliver(wire, i);
        }
      }
      unconfirmed = shortfall(wire.read());
    }
  }

  boolean waitsForReplicas() {
    return acks > 0;
  }

  boolean isConfirmed() {
    return unconfirmed == null;
  }

  /** Returns a failure if a reply did not fit its call, so that none after it can be trusted. */
  @Nullable StoreException deliver(Wire wire) {
    for (int i = 0; i < replies.length; i++) {
      deliver(wire, i);
    }
    return garbled;
  }

  void fail(StoreException failure) {
    calls.forEach(call -> call.completeExceptionally(failure));
  }

  private void deliver(Wire wire, int index) {
    Call<?> call = calls.get(index);
    Object reply = replies[index];
    replies[index] = null;
    if (reply == null) {
      return;
    }
    StoreException failure = garbled != null ? garbled : unconfirmed;
    if (failure != null) {
      call.completeExceptionally(failure);
    } else if (reply instanceof JedisDataException error) {
      node.rejected(lane, wire, call, error);
    } else {
      try {
        call.answer(reply);
      } catch (RuntimeException e) {
        String message = "A reply from " + node + " did not fit its command";
        garbled = new StoreException(Kind.UNKNOWN, message, e);
        call.completeExceptionally(garbled);
      }
    }
  }

  private @Nullable StoreException shortfall(Object reply) {
    if (reply instanceof JedisDataException error) {
      return new StoreException(
          Failures.isDenial(error) ? Kind.REFUSED_MIDWAY : Kind.UNKNOWN,
          "holdfast.replica-acks needs WAIT, but %s said: %s"
              .formatted(node, Failures.quote(error)),
          null);
    }
    long confirmed = Resp.number(reply);
    if (confirmed >= acks) {
      return null;
    }
    String message = "%d replicas of %s confirmed the write, but holdfast.replica-acks is %d";
    return new StoreException(Kind.UNCONFIRMED, message.formatted(confirmed, node, acks), null);
  }
}
