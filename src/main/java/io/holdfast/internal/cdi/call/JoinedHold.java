package io.holdfast.internal.cdi.call;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.engine.hold.Extending;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Held;
import io.holdfast.internal.engine.hold.HeldLock;
import io.holdfast.internal.engine.hold.LockId;
import io.holdfast.internal.engine.hold.Lockable;
import io.holdfast.internal.engine.hold.MultiHold;
import io.holdfast.internal.engine.hold.MultiLock;
import io.holdfast.internal.engine.hold.SingleLock;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What a caller sees of the holds that a transaction keeps. Its locks may belong to several earlier
 * holds, which may have other locks too; the caller sees only what it asked for, and cannot close
 * it.
 */
final class JoinedHold implements Held {
  private final boolean multi;
  private final List<Guard> guards;
  private final List<HeldLock> locks;

  JoinedHold(Lockable wanted, List<Guard> guards) {
    this.multi = wanted instanceof MultiLock;
    this.guards = guards;
    Map<LockId, HeldLock> held = new HashMap<>();
    for (Guard guard : guards) {
      for (HeldLock lock : guard.locks()) {
        held.merge(lock.id(), lock, (one, other) -> one.covers(other.limit()) ? one : other);
      }
    }
    locks = wanted.members().stream().map(member -> asWanted(member, held)).toList();
  }

  private static HeldLock asWanted(SingleLock member, Map<LockId, HeldLock> held) {
    HeldLock lock = requireNonNull(held.get(member.id()));
    return new HeldLock(lock.engine(), lock.acquisition(), member.options().limit());
  }

  @Override
  public List<HeldLock> locks() {
    return locks;
  }

  @Override
  public List<String> names() {
    return locks.stream().map(HeldLock::name).toList();
  }

  @Override
  public long token() {
    if (multi) {
      throw new IllegalStateException(MultiHold.NO_SINGLE_TOKEN);
    }
    return locks.get(0).token();
  }

  @Override
  public long token(String name) {
    return HeldLock.named(name, locks).token();
  }

  @Override
  public boolean isValid() {
    return guards.stream().allMatch(Guard::isValid);
  }

  @Override
  public void ensureValid() {
    guards.forEach(Guard::ensureValid);
  }

  @Override
  public Duration remaining() {
    return Collections.min(guards.stream().map(Guard::remaining).toList());
  }

  /** This hold is valid only while the earlier ones are, so their other locks are extended too. */
  @Override
  public void extend(Duration lease) {
    Extending.extend(
        this, guards.stream().flatMap(guard -> guard.locks().stream()).toList(), lease);
  }

  @Override
  public void onLost(Runnable callback) {
    requireNonNull(callback, "callback");
    AtomicBoolean told = new AtomicBoolean();
    for (Guard guard : guards) {
      guard.onLost(
          () -> {
            if (told.compareAndSet(false, true)) {
              callback.run();
            }
          });
    }
  }

  @Override
  public String toString() {
    return guards.toString();
  }
}
