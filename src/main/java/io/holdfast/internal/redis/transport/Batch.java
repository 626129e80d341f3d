package io.holdfast.internal.redis.transport;

import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisDataException;

/** Calls that go out in one write, with one {@code WAIT} after them where replicas must confirm. */
final class Batch {
  final List<Call<?>> calls;
  final long sentAt;

  private final Node node;
  private final Pipeline pipeline;
  private final int acks;

  /** The replies that have been read and not yet delivered. */
  private final @Nullable Object[] replies;

  private @Nullable StoreException unconfirmed;
  private @Nullable StoreException outOfSync;

  Batch(Node node, Pipeline pipeline, List<Call<?>> calls, long sentAt) {
    this.node = node;
    this.pipeline = pipeline;
    this.calls = calls;
    acks = node.acks > 0 && calls.stream().anyMatch(Call::mayNeedReplicas) ? node.acks : 0;
    this.sentAt = sentAt;
    replies = new Object[calls.size()];
  }

  void write(RedisConnection connection, long replyLimit) {
    for (Call<?> call : calls) {
      call.write(connection);
    }
    if (acks > 0) {
      // WAIT gets a third of the time limit. A call that is queued behind a WAIT that fails
      // then has time for its own, and reports missing replicas rather than a timeout.
      long millis = Math.max(1, replyLimit / 3_000_000);
      connection.write(new byte[][] {Resp.bytes("WAIT"), Resp.bytes(acks), Resp.bytes(millis)});
    }
    connection.flush();
  }

  void read(RedisConnection connection) {
    for (int i = 0; i < replies.length; i++) {
      replies[i] = calls.get(i).read(connection);
    }
    if (acks > 0) {
      for (int i = 0; i < replies.length; i++) {
        Object reply = replies[i];
        if (reply != null && !calls.get(i).needsReplicas(reply)) {
          deliver(connection, i);
        }
      }
      unconfirmed = shortfall(connection.read());
    }
  }

  boolean waitsForReplicas() {
    return acks > 0;
  }

  boolean isConfirmed() {
    return unconfirmed == null;
  }

  /**
   * Completes the calls. Returns a failure if a reply did not fit its call: the connection is then
   * out of sync, and must be closed.
   */
  @Nullable StoreException deliver(RedisConnection connection) {
    for (int i = 0; i < replies.length; i++) {
      deliver(connection, i);
    }
    return outOfSync;
  }

  void fail(StoreException failure) {
    calls.forEach(call -> call.completeExceptionally(failure));
  }

  private void deliver(RedisConnection connection, int index) {
    Call<?> call = calls.get(index);
    Object reply = replies[index];
    replies[index] = null;
    if (reply == null) {
      return;
    }
    StoreException failure = outOfSync != null ? outOfSync : unconfirmed;
    if (failure != null) {
      call.completeExceptionally(failure);
    } else if (reply instanceof JedisDataException error) {
      node.rejected(pipeline, connection, call, error);
    } else {
      try {
        call.answer(reply);
      } catch (RuntimeException e) {
        String message = "A reply from " + node + " did not fit its command";
        outOfSync = new StoreException(Kind.UNKNOWN, message, e);
        call.completeExceptionally(outOfSync);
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
