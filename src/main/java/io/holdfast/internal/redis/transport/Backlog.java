package io.holdfast.internal.redis.transport;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The unfinished calls of one pipeline, and the time that each has left.
 *
 * <p>A call in {@code queue} has not been sent; one in {@code inFlight} may have run and is never
 * sent again. Guarded by the pipeline.
 */
final class Backlog {
  private static final int MAX_BATCH = 256;
  private static final int MAX_IN_FLIGHT = 8;
  private static final long SEND_EARLY_NANOS = 100_000;

  /** With so few in flight, no other call is likely to come and share a write. */
  private static final int FEW_CALLS = 2;

  /** How many more timeouts a call may wait while the server keeps answering earlier ones. */
  private static final int EXTRA_TIMEOUTS = 4;

  private final Pipeline pipeline;
  private final Node node;
  private final boolean extendsDeadlines;
  private final long replyLimit;
  private final ArrayDeque<Call<?>> queue = new ArrayDeque<>();
  private final ArrayDeque<Batch> inFlight = new ArrayDeque<>();
  private long answeredAt;

  Backlog(Pipeline pipeline, Node node, boolean extendsDeadlines, long replyLimit) {
    this.pipeline = pipeline;
    this.node = node;
    this.extendsDeadlines = extendsDeadlines;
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
    return queue.isEmpty() && inFlight.isEmpty();
  }

  /** The batch whose replies come next. */
  @Nullable Batch oldest() {
    return inFlight.peek();
  }

  long answeredAt() {
    return answeredAt;
  }

  /** Whether what is queued should be written now, rather than after the next reply. */
  boolean maySendEarly(boolean anotherIsWriting) {
    if (inFlight.isEmpty() || inFlight.getLast().waitsForReplicas()) {
      return false;
    }
    long now = System.nanoTime();
    boolean slow = now - inFlight.getLast().sentAt > SEND_EARLY_NANOS;
    // Not on a connection that looks dead: an unsent call can still go out on the next one.
    return (callsInFlight() <= FEW_CALLS || (slow && !anotherIsWriting))
        && now - inFlight.getFirst().sentAt < replyLimit / 4;
  }

  /** Puts the next calls in flight, and moves those whose time is up to {@code late}. */
  @Nullable Batch nextBatch(List<Call<?>> late) {
    if (queue.isEmpty() || inFlight.size() >= MAX_IN_FLIGHT) {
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
    Batch batch = new Batch(node, pipeline, calls, now);
    inFlight.add(batch);
    return batch;
  }

  /** The oldest batch has its replies. */
  void answered() {
    answeredAt = inFlight.remove().isConfirmed() ? System.nanoTime() : answeredAt;
  }

  /**
   * Collects the calls that have timed out. Returns the time until the next call or batch will, or
   * {@code limit} if that is sooner.
   */
  long sweep(long now, long limit, List<Call<?>> unsent, List<Call<?>> unanswered) {
    long next = limit;
    queue.removeIf(call -> timeLeft(call, now) <= 0 && unsent.add(call));
    for (Call<?> call : queue) {
      next = Math.min(next, timeLeft(call, now));
    }
    for (Batch batch : inFlight) {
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
    return !inFlight.isEmpty() && now - inFlight.getFirst().sentAt >= nanos;
  }

  List<Call<?>> takeQueue() {
    List<Call<?>> calls = new ArrayList<>(queue);
    queue.clear();
    return calls;
  }

  List<Batch> takeInFlight() {
    List<Batch> batches = new ArrayList<>(inFlight);
    inFlight.clear();
    return batches;
  }

  private int callsInFlight() {
    int calls = 0;
    for (Batch batch : inFlight) {
      calls += batch.calls.size();
    }
    return calls;
  }

  private long timeLeft(Call<?> call, long now) {
    long left = call.deadline - now;
    if (!extendsDeadlines) {
      return left;
    }
    long moving = answeredAt + node.timeout() - now;
    return Math.max(left, Math.min(moving, left + EXTRA_TIMEOUTS * node.timeout()));
  }
}
