package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MILLI;
import static io.holdfast.simulation.Time.SECOND;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.internal.engine.hold.Locking;
import io.holdfast.internal.engine.hold.WaitKind;
import io.holdfast.internal.store.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A caller that takes locks inside each other, in any order, and so gets into deadlocks. Each of
 * its jobs runs on a {@link Fiber} of its own, since such waits end in any order. The detector
 * finds a thread's holds in all managers of the JVM, so this also keeps nodes and runs apart.
 */
final class Nester extends Caller {
  private enum Method {
    LOCK,
    LOCK_INTERRUPTIBLY,
    TRY_LOCK,
    /** A synchronous {@code @Locked} call. */
    ENTER,
    ENTER_OR_SKIP,
    ACQUIRE,
    TRY_ACQUIRE;

    boolean givesHandle() {
      return this == ACQUIRE || this == TRY_ACQUIRE;
    }

    boolean tries() {
      return this == TRY_LOCK || this == ENTER_OR_SKIP || this == TRY_ACQUIRE;
    }
  }

  private static final List<Method> UNTIMED =
      List.of(Method.LOCK, Method.LOCK_INTERRUPTIBLY, Method.LOCK_INTERRUPTIBLY, Method.ENTER);
  private static final List<Method> TIMED =
      List.of(Method.ENTER, Method.ENTER, Method.ENTER, Method.TRY_LOCK, Method.ENTER_OR_SKIP);
  private static final List<Method> FOR_HANDLE = List.of(Method.ACQUIRE, Method.TRY_ACQUIRE);

  private final List<Held> holds = new ArrayList<>();
  private Fiber fiber;

  Nester(World world, Node node, String name) {
    super(world, node, name);
  }

  static boolean isHandle(Held held) {
    return methodOf(held).givesHandle();
  }

  /** Whether nothing but a grant, or a refusal, ends this call. */
  static boolean ignoresInterrupts(Call call) {
    return call.method.equals(Method.LOCK.name());
  }

  private static Method methodOf(Held held) {
    return Method.valueOf(held.call.method);
  }

  @Override
  long restTime() {
    return dice.nextLong(300 * MILLI);
  }

  @Override
  void acquire(Wish anyWish) {
    Wish first = prefer(wish -> looksFree(wish) || isWriterAmongReaders(wish));
    if (!looksFree(first) && !isWriterAmongReaders(first) && !dice.oneIn(20)) {
      // Callers that queue up with empty hands make no circle, and only take turns.
      later(restTime(), () -> acquireIfRunning(first));
      return;
    }
    fiber = new Fiber(world, node, () -> work(first));
    world.fibers.add(fiber);
    later(0, fiber::resume);
  }

  private void acquireIfRunning(Wish wish) {
    if (!node.closed) {
      acquire(wish);
    }
  }

  private void work(Wish first) {
    Thread.currentThread().setName(name);
    // A thread that holds nothing can still be in a circle, as a queued writer.
    take(first);
    for (long left = dice.between(1, 2); left > 0 && !holds.isEmpty() && !node.closed; left--) {
      fiber.sleepUninterruptibly(dice.nextLong(dice.oneOf(20 * MILLI, 400 * MILLI, SECOND)));
      awaitCompany();
      if (!take(next()) && !goesOnAfterFailure()) {
        break;
      }
    }
    fiber.sleepUninterruptibly(dice.nextLong(dice.oneOf(MILLI, MILLI, 50 * MILLI, SECOND)));
    Collections.reverse(holds);
    holds.forEach(this::letGo);
    holds.clear();
    rest();
  }

  /** Lingers for a while if no other caller holds anything, since a circle takes two. */
  private void awaitCompany() {
    for (int turns = 0; turns < 5 && world.isBusy() && isAlone(); turns++) {
      fiber.sleepUninterruptibly(200 * MILLI);
    }
  }

  private boolean isAlone() {
    return world.holds.watched().stream()
        .noneMatch(held -> held.isValid() && !holds.contains(held));
  }

  /** What is kept after a failure keeps the others waiting, though their circle is gone. */
  private boolean goesOnAfterFailure() {
    if (dice.oneIn(2)) {
      return false;
    }
    if (world.strikes(Fault.PAUSE, dice, 2)) {
      // Its last report stays in the store, and shows a wait that has ended.
      node.pause(dice.between(SECOND, 3 * SECOND));
    }
    fiber.sleepUninterruptibly(dice.nextLong(dice.oneOf(MILLI, 3 * SECOND, 3 * SECOND)));
    return true;
  }

  /** Mostly a lock that another caller has, since wishes at random seldom make a circle. */
  private Wish next() {
    Wish answer = !dice.oneIn(4) ? answerToWaiter() : null;
    if (answer != null) {
      return answer;
    }
    return prefer(wish -> !overlaps(wish) && (!looksFree(wish) || dice.oneIn(12)));
  }

  private Wish prefer(Predicate<Wish> suits) {
    Wish wish = Wish.random(world.plan, dice);
    for (int tries = 0; tries < 16 && !suits.test(wish); tries++) {
      wish = Wish.random(world.plan, dice);
    }
    return wish;
  }

  private boolean looksFree(Wish wish) {
    for (String lock : wish.names()) {
      List<Lease> holders = List.of(world.ledger.holders(0, lock));
      boolean taken =
          wish.limit() == Request.SHARED
              ? holders.stream().anyMatch(lease -> lease.limit == Request.EXCLUSIVE)
              : holders.size() >= wish.limit();
      if (taken || !world.servers.get(0).queue(lock).isEmpty()) {
        return false;
      }
    }
    return true;
  }

  private boolean overlaps(Wish wish) {
    return holds.stream().anyMatch(held -> (held.call.nameBits & wish.nameBits()) != 0);
  }

  /**
   * Asks for a lock of a thread that waits for this one. Asked at once, that closes a circle. Asked
   * just after that thread has given up, the two waits follow each other and never overlap.
   */
  private Wish answerToWaiter() {
    for (Blocked other : world.deadlocks.blocked()) {
      if (overlaps(other.call.wish) && !other.holds.isEmpty()) {
        Wish theirs = dice.oneOf(other.holds).wish;
        Wish wish = prefer(any -> any.nameBits() == theirs.nameBits() && !looksFree(any));
        long patience = world.now() + (dice.oneIn(5) ? 4 * SECOND : 0);
        while (other.endedAt == Time.NEVER && world.now() < patience) {
          fiber.sleepUninterruptibly(100 * MILLI);
        }
        world.totals.add(Seen.WAITS_THAT_JUST_MISS, other.endedAt == Time.NEVER ? 0 : 1);
        return wish;
      }
    }
    return null;
  }

  /** Many waits end while the detector first reads them, and some long after. */
  private long anyWait() {
    return dice.oneOf(
        dice.between(900 * MILLI, 1_900 * MILLI),
        dice.between(SECOND, 3 * SECOND),
        dice.between(3 * SECOND, 5 * SECOND),
        dice.between(4 * SECOND, 6 * SECOND),
        dice.between(4 * SECOND, 8 * SECOND),
        4 * SECOND);
  }

  /** Returns whether it got the lock. */
  private boolean take(Wish anyWish) {
    boolean again = overlaps(anyWish);
    if (again && !dice.oneIn(8)) {
      return true;
    }
    boolean timed = again || !dice.oneIn(3);
    // A thread would re-enter what it has, but a handle waits for it.
    boolean handle = again || (timed && dice.oneIn(holds.isEmpty() ? 10 : 4));
    Method method = dice.oneOf(handle ? FOR_HANDLE : timed ? TIMED : UNTIMED);
    Wish wish = anyWish.waiting(timed ? anyWait() : Time.NEVER);
    Call call = world.calls.beginAcquire(node, name, method.name(), wish);
    Blocked blocked = new Blocked(call, holds, method.tries(), !method.givesHandle());
    if (wish.isMulti() && blocked.showsMembers) {
      call.beforeParking = () -> noteMembers(blocked);
    }
    if (!timed && method != Method.LOCK) {
      long patience = dice.oneOf(anyWait(), dice.between(4 * SECOND, 8 * SECOND));
      later(patience, () -> world.parking.interrupt(call));
    }
    world.deadlocks.began(blocked);
    Hold hold = block(call, () -> callAndTell(blocked, method));
    if (hold != null) {
      holds.add(world.holds.received(call, hold, false, null));
    }
    return hold != null;
  }

  private boolean isWriterAmongReaders(Wish wish) {
    return wish.isExclusive()
        && Stream.of(world.ledger.holders(0, wish.names().get(0)))
            .anyMatch(lease -> lease.limit == Request.SHARED);
  }

  /**
   * Returns false if the members taken have changed. Asking may be what finds a member lost, and
   * the task that this posts to the asking thread comes with no wake-up.
   */
  private boolean noteMembers(Blocked blocked) {
    List<Lease> before = blocked.members;
    blocked.members = membersTaken(blocked.call);
    return blocked.members.equals(before);
  }

  private List<Lease> membersTaken(Call call) {
    List<Lease> members = new ArrayList<>();
    for (String member : call.wish.names()) {
      DistributedLock lock = call.wish.member(manager, member);
      if (lock.isHeldByCurrentThread()) {
        members.add(world.ledger.find(call, member, lock.currentHold().token()));
      }
    }
    return members;
  }

  private Hold callAndTell(Blocked blocked, Method method) throws InterruptedException {
    try {
      Hold hold = call(method, blocked.call.wish);
      world.deadlocks.ended(blocked, null);
      return hold;
    } catch (InterruptedException | RuntimeException e) {
      world.deadlocks.ended(blocked, e);
      throw e;
    }
  }

  /** Returns null if a {@code try…} method did not get the lock. */
  private Hold call(Method method, Wish wish) throws InterruptedException {
    DistributedLock lock = wish.lock(manager);
    return switch (method) {
      case LOCK -> {
        lock.lock();
        yield lock.currentHold();
      }
      case LOCK_INTERRUPTIBLY -> {
        lock.lockInterruptibly();
        yield lock.currentHold();
      }
      case TRY_LOCK -> lock.tryLock(wish.maxWait(), NANOSECONDS) ? lock.currentHold() : null;
      case ENTER, ENTER_OR_SKIP ->
          Locking.enter(
              manager.lockable(wish.options(), wish.names(), wish.isMulti()),
              wish.waitTime(),
              method.tries() ? WaitKind.TRYING : WaitKind.INTERRUPTIBLE);
      case ACQUIRE -> lock.acquire(wish.waitTime());
      case TRY_ACQUIRE -> lock.tryAcquire(wish.waitTime()).orElse(null);
    };
  }

  private void letGo(Held held) {
    switch (methodOf(held)) {
      case LOCK, LOCK_INTERRUPTIBLY, TRY_LOCK ->
          release(held, "unlock", held.wish.lock(manager)::unlock);
      default -> release(held, "close", ((LockHandle) held.hold)::close);
    }
  }
}
