package io.holdfast.simulation;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Locking;
import io.holdfast.internal.engine.hold.WaitKind;
import io.holdfast.internal.store.Request;

/**
 * A caller whose holds belong to its thread: it blocks, re-enters and downgrades. A node has one at
 * most, because its manager sees the same thread behind every call.
 */
final class ThreadCaller extends Caller {
  ThreadCaller(World world, Node node, String name) {
    super(world, node, name);
  }

  @Override
  void acquire(Wish anyWish) {
    Wish wish = fitToBlock(anyWish);
    if (dice.oneIn(wish.atLeast() > 0 ? 2 : 5)) {
      enter(wish);
      return;
    }
    DistributedLock lock = wish.lock(manager);
    Held held = lock(lock, wish, null);
    if (held == null) {
      rest();
    } else {
      later(holdTime(held), () -> work(lock, held));
    }
  }

  /** As a synchronous {@code @Locked} method does. */
  private void enter(Wish wish) {
    Call call = world.calls.beginAcquire(node, name, "enter", wish);
    Guard guard =
        block(
            call,
            () ->
                Locking.enter(
                    manager.lockable(wish.options(), wish.names(), wish.isMulti()),
                    wish.waitTime(),
                    WaitKind.INTERRUPTIBLE));
    if (guard == null) {
      rest();
      return;
    }
    Held held = world.holds.received(call, guard, true, null);
    later(
        holdTime(held),
        () -> {
          release(held, "close", guard::close);
          rest();
        });
  }

  /** Returns null if it did not get the lock. */
  private Held lock(DistributedLock lock, Wish wish, Held downgradeOf) {
    boolean interruptible = dice.oneIn(2);
    String method = wish.isTimed() ? "tryLock" : interruptible ? "lockInterruptibly" : "lock";
    Call call = world.calls.beginAcquire(node, name, method, wish);
    Hold hold =
        block(
            call,
            () -> {
              if (wish.isTimed()) {
                return lock.tryLock(wish.maxWait(), NANOSECONDS) ? lock.currentHold() : null;
              } else if (interruptible) {
                lock.lockInterruptibly();
              } else {
                lock.lock();
              }
              return lock.currentHold();
            });
    if (hold == null
        && downgradeOf != null
        && downgradeOf.isValid()
        && mustBeGranted(call, downgradeOf)) {
      world.fail("a writer may downgrade", "{} failed", call);
    }
    return hold == null ? null : world.holds.received(call, hold, true, downgradeOf);
  }

  private boolean mustBeGranted(Call call, Held writer) {
    return !call.wasDisturbed() && !call.interrupted && node.isRunning() && !writer.wasBetrayed();
  }

  /** Does one more thing under the lock, and then unlocks. */
  private void work(DistributedLock lock, Held held) {
    Wish wish = held.wish;
    if (held.isValid() && node.isRunning()) {
      if (dice.oneIn(3)) {
        reenter(lock, held);
      } else if (wish.kind() == Kind.READ && dice.oneIn(4)) {
        tryUpgrade(held);
      } else if (wish.isExclusive() && !wish.isMulti() && dice.oneIn(2)) {
        downgrade(lock, held);
        return;
      }
    }
    unlock(lock, held);
    rest();
  }

  private void unlock(DistributedLock lock, Held held) {
    if (lock.isHeldByCurrentThread() != held.isValid()) {
      world.fail("re-entry", "isHeldByCurrentThread() is wrong about {}", held);
    }
    release(held, "unlock", lock::unlock);
  }

  private void reenter(DistributedLock lock, Held held) {
    world.log(name, "re-enters");
    world.totals.count(Seen.REENTRY);
    long start = world.now();
    String first = held.wish.names().get(0);
    if (!lock.tryLock()
        || world.now() != start
        || lock.getHoldCount() != 2
        || lock.currentHold().token(first) != held.hold.token(first)) {
      world.fail("re-entry", "{} was not entered again at once, with its token", held);
    }
    lock.unlock();
  }

  private void tryUpgrade(Held held) {
    world.log(name, "tries to upgrade");
    try {
      boolean granted = manager.getLock(held.wish.names().get(0)).tryLock();
      world.fail("an upgrade is refused", "tryLock() under {} returned {}", held, granted);
    } catch (IllegalStateException expected) {
      world.totals.count(Seen.REFUSED_UPGRADE);
    }
  }

  private void downgrade(DistributedLock writeLock, Held writer) {
    long maxWait = dice.oneOf(0, 500 * Time.MILLI);
    Wish wish = fitToBlock(Wish.of(Kind.READ, writer.wish.names().get(0), Request.SHARED, maxWait));
    DistributedLock readLock = wish.lock(manager);
    Held reader = lock(readLock, wish, writer);
    unlock(writeLock, writer);
    if (reader == null) {
      rest();
    } else {
      world.totals.count(Seen.DOWNGRADE);
      later(holdTime(reader), () -> work(readLock, reader));
    }
  }
}
