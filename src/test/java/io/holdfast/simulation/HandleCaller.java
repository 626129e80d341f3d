package io.holdfast.simulation;

import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Locking;
import java.util.concurrent.CompletableFuture;

/** A caller whose holds belong to handles. It mostly uses futures, and sometimes cancels them. */
final class HandleCaller extends Caller {
  HandleCaller(World world, Node node, String name) {
    super(world, node, name);
  }

  @Override
  void acquire(Wish wish) {
    if (!wish.isTimed() || dice.oneIn(2)) {
      Call call = world.calls.beginAcquire(node, name, "enterAsync", wish);
      await(
          call,
          Locking.enterAsync(
              manager.lockable(wish.options(), wish.names(), wish.isMulti()), wish.waitTime()));
    } else if (dice.oneIn(3)) {
      acquireBlocking(fitToBlock(wish));
    } else {
      Call call = world.calls.beginAcquire(node, name, "acquireAsync", wish);
      await(call, wish.lock(manager).acquireAsync(wish.waitTime()));
    }
  }

  private void acquireBlocking(Wish wish) {
    Call call = world.calls.beginAcquire(node, name, "acquire", wish);
    LockHandle handle = block(call, () -> wish.lock(manager).acquire(wish.waitTime()));
    if (handle == null) {
      rest();
    } else {
      hold(call, handle);
    }
  }

  private void await(Call call, CompletableFuture<? extends LockHandle> result) {
    maybeGiveUp(
        call,
        () -> {
          call.cancelled = true;
          result.cancel(false);
        });
    Futures.whenDone(
        result,
        (handle, failure) -> {
          if (failure == null) {
            hold(call, handle);
          } else {
            world.calls.failed(call, Futures.causeOf(failure));
            rest();
          }
        });
  }

  private void hold(Call call, LockHandle handle) {
    Held held = world.holds.received(call, handle, false, null);
    if (dice.oneIn(3)) {
      handle.onLost(() -> later(0, () -> close(held)));
    }
    if (handle instanceof Guard guard && dice.oneIn(10)) {
      later(someTime(50), () -> share(held, guard));
    }
    later(holdTime(held), () -> close(held));
  }

  /** Moves on to a second entry, as a transaction does that outlives its method. */
  private void share(Held held, Guard first) {
    if (held.isReleased()) {
      return;
    }
    world.log(name, "shares its hold, and closes the first entry");
    held.hold = first.share();
    Futures.whenDone(
        first.closeAsync(),
        (unused, failure) -> {
          if (failure != null && !(Futures.causeOf(failure) instanceof LockLostException)) {
            world.escaped(failure);
          }
        });
  }

  private void close(Held held) {
    if (held.isReleased()) {
      return;
    }
    LockHandle handle = (LockHandle) held.hold;
    if (dice.oneIn(6)) {
      release(held, "close", handle::close);
      // A second close does nothing.
      handle.close();
      rest();
      return;
    }
    Call call = beginRelease(held, "closeAsync");
    Futures.whenDone(
        handle.closeAsync(),
        (unused, failure) -> {
          world.holds.released(held, call, Futures.causeOf(failure));
          rest();
        });
  }
}
