package io.holdfast.internal.engine;

import static java.util.Objects.requireNonNull;

import io.holdfast.LockLost.Reason;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Snapshot.Holding;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.Term;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A lease that the store granted, until it is released or lost. Guarded by the line, but for {@link
 * #remaining} and {@link #loss}.
 *
 * <ul>
 *   <li>{@code deadline} counts from when a request was sent, so it is never later than the
 *       store's. It moves only while it has not passed: a grant that has expired never comes back.
 *   <li>A plain grant may pass from one local caller to the next, for one short stretch, with the
 *       next token of its block each time. In between it is on offer and has no holder. The step
 *       that leaves it with no local waiter releases it.
 * </ul>
 */
final class Grant {
  final Line line;
  final String id;
  final LockOptions options;

  /** The token by which the store knows this grant. */
  final long firstToken;

  final Renewal renewal;

  private final long lastToken;
  private final boolean unanswered;
  private final long stretchEnd;
  private long nextToken;
  private volatile @Nullable SingleHold holder;
  private boolean passable;
  private volatile boolean released;
  private volatile boolean ended;
  private volatile long deadline;
  private volatile @Nullable Reason loss;

  /** If {@code unanswered}, an acquire of this id may still be on its way to the store. */
  Grant(
      Line line,
      String id,
      LockOptions options,
      Term term,
      Answer.Granted tokens,
      long deadline,
      boolean unanswered) {
    this.line = line;
    this.id = id;
    this.options = options;
    this.deadline = deadline;
    this.unanswered = unanswered;
    firstToken = tokens.token();
    nextToken = tokens.token();
    lastToken = tokens.lastToken();
    stretchEnd = now() + Pace.STRETCH;
    renewal = new Renewal(this, term);
  }

  /** A grant that came by a message lasts only some seconds until its first renewal. */
  void start(boolean byMessage) {
    line.grants++;
    line.engine.grants.put(id, this);
    Grant earlier = options.plain() ? line.shared : null;
    if (earlier != null && earlier.isLive() && earlier.firstToken < firstToken) {
      // The store would not have granted this one otherwise.
      earlier.lose(Reason.REMOVED);
    }
    if (options.plain() && line.shared == null) {
      line.shared = this;
      passable = true;
    }
    renewal.plan(byMessage);
  }

  SingleHold giveTo(Waiter waiter) {
    if (nextToken == firstToken + 1) {
      // The store still names the first holder. Correct that, should this one stay.
      renewal.plan(true);
    }
    holder = new SingleHold(this, waiter, nextToken++);
    return holder;
  }

  @Nullable SingleHold holder() {
    return holder;
  }

  long deadline() {
    return deadline;
  }

  /** The store confirmed a term that began no earlier than {@code sent}. */
  void confirm(long sent, Term term) {
    deadline = Pace.trustedUntil(sent, term.leaseMillis() * Pace.MILLI);
  }

  /** Also ends the grant if its time is up. */
  boolean isLive() {
    if (!ended && now() - deadline >= 0) {
      lose(renewal.isFailing() ? Reason.UNREACHABLE : Reason.EXPIRED);
    }
    return !ended;
  }

  boolean isOnOffer() {
    return holder == null && isLive();
  }

  /** Nanoseconds left; zero if and only if the grant has ended. Not to be called in a step. */
  long remaining() {
    long left = deadline - now();
    if (left <= 0) {
      // A renewal may be moving the deadline just now. The line decides which came first.
      line.step(this::isLive);
      left = Math.max(deadline - now(), 1);
    }
    return ended ? 0 : left;
  }

  @Nullable Reason loss() {
    return loss;
  }

  /** For how much longer the grant can pass to another local caller. */
  long stretchLeft() {
    return passable && nextToken <= lastToken ? stretchEnd - now() : 0;
  }

  /** Has the grant end with its present holder. */
  void stopPassing() {
    passable = false;
  }

  Holding describe() {
    SingleHold hold = requireNonNull(holder);
    Instant since = Instant.now().minusNanos(now() - hold.since);
    Duration left = Duration.ofNanos(deadline - now());
    return new Holding(id, line.engine.settings.node(), hold.caller, since, left, true);
  }

  /** The holder is done. {@code done} hears the reason, if it turns out to have lost the lock. */
  void letGo(boolean unused, Io io, Consumer<@Nullable Reason> done) {
    boolean live = isLive();
    holder = null;
    if (live && line.hasPlainWaiters() && stretchLeft() > 0) {
      line.later(() -> done.accept(null));
    } else if (live) {
      end();
      // A release that arrived late may find the lease over, which is no loss to its owner.
      release(
          unused, io, gone -> done.accept(gone && now() - deadline < 0 ? Reason.REMOVED : null));
    } else if (!released && (loss == Reason.SHUTDOWN || unused)) {
      release(unused, io, gone -> done.accept(loss));
    } else {
      line.later(() -> done.accept(loss));
    }
  }

  /** No local waiter is left to take the grant, if it is on offer. */
  void withdrawOffer() {
    if (isOnOffer()) {
      end();
      release();
    }
  }

  void lose(Reason reason) {
    if (ended) {
      return;
    }
    loss = reason;
    end();
    SingleHold lost = holder;
    if (lost != null) {
      line.later(() -> lost.lose(line.name, reason));
    }
    if (reason == Reason.REMOVED || lost == null) {
      release();
    } else if (reason != Reason.SHUTDOWN) {
      line.engine.lapsing.add(id);
      long margin = Pace.margin(renewal.term().leaseMillis() * Pace.MILLI);
      line.engine.timers.after(2 * margin, () -> line.step(this::lapse));
    }
  }

  /** The lease that we know of is over in the store too. */
  private void lapse() {
    if (options.lease() == null || unanswered) {
      // A request whose answer we missed may have given it more time.
      release();
    }
    line.engine.lapsing.remove(id);
  }

  /** Frees a grant that has ended, with nobody waiting for the outcome. */
  void release() {
    if (!released) {
      release(false, Io.BACKGROUND, gone -> {});
    }
  }

  boolean isReleased() {
    return released;
  }

  private void release(boolean unused, Io io, Consumer<Boolean> gone) {
    released = true;
    Engine engine = line.engine;
    Release release =
        new Release(line.name, id, unused, unanswered ? engine.pace.tombstoneMillis : 0);
    line.later(engine.releases.prepare(release, renewal.term(), io, gone));
  }

  private void end() {
    ended = true;
    renewal.cancel();
    line.grants--;
    line.engine.grants.remove(id);
    if (line.shared == this) {
      line.shared = null;
    }
  }

  private long now() {
    return line.engine.timers.now();
  }
}
