package io.holdfast.internal.redis.transport;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The unfinished calls of one lane, and the time that each has left.
 *
 * <p>A call in {@code queue} has not been sent; one in {@code flight} may have run and is never
 * sent again. Guarded by the lane.
 */
final class Backlog {
  private static final int MAX_BATCH = 256;
  private static final int MAX_IN_FLIGHT = 8;
  private static final long OVERTAKE_NANOS = 100_000;

  /** For how many further timeouts a patient lane keeps a call behind a backlog that moves. */
  private static final int PATIENCE = 4;

  private final Lane lane;
  private final Node node;
  private final boolean patient;
  private final long replyLimit;
  private final ArrayDeque<Call<?>> queue = new ArrayDeque<>();
  private final ArrayDeque<Batch> flight = new ArrayDeque<>();
  private long answeredAt;

  Backlog(Lane lane, Node node, boolean patient, long replyLimit) {
    this.lane = lane;
    this.node = node;
    this.patient = patient;
    this.replyLimit = replyLimit;
    answeredAt = System.nanoTime() - node.timeout();
  }

  void add(Call<?> call) {
    queue.add(call);
  }

  int queued() {
    return queue.size();
  }

  boolean isEmpty() {
    return queue.isEmpty() && flight.isEmpty();
  }

  /** The batch whose replies come next. */
  @Nullable Batch oldest() {
    return flight.peek();
  }

  long answeredAt() {
    return answeredAt;
  }

  /** Whether what is queued should be written now, rather than after the next reply. */
  boolean mayOvertake() {
    if (flight.isEmpty() || flight.getLast().waitsForReplicas()) {
      return false;
    }
    // Not on a connection that looks dead: an unsent call can still go out on the next one.
    long now = System.nanoTime();
    return now - flight.getLast().sentAt > OVERTAKE_NANOS
        && now - flight.getFirst().sentAt < replyLimit / 4;
  }

  /** Puts the next calls in flight, and moves those whose time is up to {@code late}. */
  @Nullable Batch nextBatch(List<Call<?>> late) {
    if (queue.isEmpty() || flight.size() >= MAX_IN_FLIGHT) {
      return null;
    }
    long now = System.nanoTime();
    List<Call<?>> calls = new ArrayList<>(Math.min(queue.size(), MAX_BATCH));
    while (calls.size() < MAX_BATCH && !queue.isEmpty()) {
      Call<?> call = queue.remove();
      (call.isDone() || timeLeft(call, now) <= 0 ? late : calls).add(call);
    }
    if (calls.isEmpty()) {
      return null;
    }
    Batch batch = new Batch(node, lane, calls, now);
    flight.add(batch);
    return batch;
  }

  /** The oldest batch has its replies. */
  void answered() {
    answeredAt = flight.remove().isConfirmed() ? System.nanoTime() : answeredAt;
  }

  /**
   * Collects the calls whose time is up. Returns the time until the next call or batch is overdue,
   * or {@code limit}.
   */
  long sweep(long now, long limit, List<Call<?>> unsent, List<Call<?>> unanswered) {
    long next = limit;
    queue.removeIf(call -> timeLeft(call, now) <= 0 && unsent.add(call));
    for (Call<?> call : queue) {
      next = Math.min(next, timeLeft(call, now));
    }
    for (Batch batch : flight) {
      next = Math.min(next, batch.sentAt + replyLimit - now);
      for (Call<?> call : batch.calls) {
        if (timeLeft(call, now) <= 0) {
          unanswered.add(call);
        } else {
          next = Math.min(next, timeLeft(call, now));
        }
      }
    }
    return next;
  }

  /** Whether a batch has been unanswered for this long. */
  boolean isSilent(long now, long nanos) {
    return !flight.isEmpty() && now - flight.getFirst().sentAt >= nanos;
  }

  List<Call<?>> takeQueue() {
    List<Call<?>> calls = new ArrayList<>(queue);
    queue.clear();
    return calls;
  }

  List<Batch> takeFlight() {
    List<Batch> batches = new ArrayList<>(flight);
    flight.clear();
    return batches;
  }

  private long timeLeft(Call<?> call, long now) {
    long left = call.deadline - now;
    if (!patient) {
      return left;
    }
    long moving = answeredAt + node.timeout() - now;
    return Math.max(left, Math.min(moving, left + PATIENCE * node.timeout()));
  }
}
