package io.holdfast.simulation;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs blocking calls on the one thread: a call that parks runs further events until it is woken.
 *
 * <p>One of those events may make a blocking call too. The outer call is then <em>buried</em>: it
 * cannot go on until the inner one returns, like a thread that gets no processor. So an inner call
 * must end by itself, and the time limit of a buried call is put off. A call on a {@link Fiber}
 * neither buries nor is buried.
 */
final class Parking {
  private static final class Parked {
    final Node node;

    /** Null if one of the engine's own tasks has parked. */
    final Call call;

    long wakeAt;

    Parked(Node node, Call call, long wakeAt) {
      this.node = node;
      this.call = call;
      this.wakeAt = wakeAt;
    }
  }

  /** The body of a blocking call. */
  interface Body<T> {
    T run() throws InterruptedException;
  }

  private final World world;
  private final List<Parked> stack = new ArrayList<>();
  private final Map<Call, Fiber> parkedFibers = new LinkedHashMap<>();
  private Call running;

  Parking(World world) {
    this.world = world;
  }

  /** How many threads are parked. */
  int depth() {
    return stack.size();
  }

  <T> T block(Call call, Body<T> body) throws InterruptedException {
    world.totals.count(Seen.BLOCKING_CALL);
    running = call;
    try {
      T result = body.run();
      requireFlagKept(call);
      return result;
    } catch (RuntimeException e) {
      requireFlagKept(call);
      throw e;
    } finally {
      running = null;
      Thread.interrupted();
    }
  }

  /** As {@link #block}, for a call that has no result and ignores interrupts. */
  void run(Call call, Runnable body) {
    try {
      block(
          call,
          () -> {
            body.run();
            return null;
          });
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private void requireFlagKept(Call call) {
    if (call.interrupted && !Thread.currentThread().isInterrupted()) {
      world.fail("interrupts are kept", "{} cleared the flag without throwing", call);
    }
  }

  /** Interrupts the call's thread, if it is still parked. */
  void interrupt(Call call) {
    Fiber fiber = parkedFibers.get(call);
    if (fiber != null) {
      world.log(call.who, "is interrupted");
      call.interruptDue = true;
      fiber.unpark();
    }
    for (Parked parked : stack) {
      if (parked.call == call) {
        world.log(call.who, "is interrupted");
        call.interruptDue = true;
        parked.wakeAt = world.now();
      }
    }
  }

  /** A fiber is woken only when the engine says so, because a switch of threads is slow. */
  void unpark(Thread thread) {
    for (Fiber fiber : parkedFibers.values()) {
      if (fiber.runsOn(thread)) {
        fiber.unpark();
      }
    }
  }

  /** Any step on a node may be the one that its parked threads wait for. */
  void stepped(Node node) {
    for (Parked parked : stack) {
      if (parked.node == node) {
        parked.wakeAt = Math.min(parked.wakeAt, world.now() + node.threadDelay());
      }
    }
  }

  /** Parks for up to so much simulated time. */
  void park(Node node, long time) {
    Fiber fiber = Fiber.current();
    Call call = running;
    if (fiber != null && call == null) {
      world.fail("a leader's thread does not wait", "one on {} does", node.name);
      throw new Events.Abandoned();
    }
    // The flag belongs to this simulated thread, and not to those that run meanwhile.
    boolean flag = Thread.interrupted();
    long length = (flag ? 0 : time) + node.threadDelay();
    running = null;
    try {
      if (fiber == null) {
        parkOnStack(new Parked(node, call, world.now() + length));
      } else {
        parkFiber(fiber, call, length);
      }
    } finally {
      running = call;
    }
    if (call != null && call.interruptDue) {
      call.interruptDue = false;
      call.interrupted = true;
      flag = true;
    }
    if (flag) {
      Thread.currentThread().interrupt();
    }
  }

  private void parkFiber(Fiber fiber, Call call, long time) {
    if (!call.beforeParking.getAsBoolean()) {
      return;
    }
    parkedFibers.put(call, fiber);
    fiber.park(time);
    parkedFibers.remove(call);
  }

  private void parkOnStack(Parked parked) {
    world.check(parked.node);
    bury(1);
    stack.add(parked);
    try {
      runUntilWoken(parked);
    } finally {
      stack.remove(stack.size() - 1);
      bury(-1);
    }
  }

  private void runUntilWoken(Parked parked) {
    while (world.violation() == null && !parked.node.hasCrashed()) {
      long wakeAt = Math.max(parked.wakeAt, parked.node.pausedUntil());
      if (world.events.runNext(wakeAt)) {
        continue;
      }
      if (wakeAt < Time.NEVER) {
        world.events.skipTo(wakeAt);
        return;
      }
      world.fail("every call ends", "nothing is left that could wake {}", parked.call);
    }
    throw new Events.Abandoned();
  }

  private void bury(int change) {
    for (Parked parked : stack) {
      if (parked.call != null) {
        parked.call.bury(change);
      } else {
        parked.node.bury(change);
      }
    }
  }
}
