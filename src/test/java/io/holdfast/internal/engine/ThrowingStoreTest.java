package io.holdfast.internal.engine;

import static io.holdfast.internal.engine.Rig.PLAIN;
import static io.holdfast.internal.engine.Rig.ask;
import static io.holdfast.internal.engine.Rig.granted;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.holdfast.LockLostException;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.store.Store;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** A store that throws, where it should have failed a future, leaves nobody waiting for ever. */
class ThrowingStoreTest {
  private final Rig rig = new Rig(1);

  @Test
  void aReleaseAfterTheCloseReturnsIfTheStoreCannotBeOpenedAgain() {
    AtomicBoolean opened = new AtomicBoolean();
    DefaultLockManager manager =
        rig.open(
            "30s",
            (client, listener, timers) -> {
              if (opened.getAndSet(true)) {
                throw new IllegalArgumentException("The trust store is gone");
              }
              return rig.server.connect(client, listener);
            });
    Guard hold = granted(ask(manager, PLAIN));
    manager.close();

    assertTimeoutPreemptively(
        Duration.ofSeconds(5),
        () -> assertThatThrownBy(hold::close).isInstanceOf(LockLostException.class));
  }

  @Test
  void aWaiterOutlivesAHeartbeatForWhichThereWasNoThread() {
    AtomicBoolean noThread = new AtomicBoolean(true);
    DefaultLockManager manager =
        rig.open(
            "30s",
            (client, listener, timers) -> {
              Store store = rig.server.connect(client, listener);
              InvocationHandler handler =
                  (proxy, method, arguments) -> {
                    if (method.getName().equals("acquireAll") && noThread.getAndSet(false)) {
                      throw new OutOfMemoryError("unable to create native thread");
                    }
                    return method.invoke(store, arguments);
                  };
              return (Store)
                  Proxy.newProxyInstance(
                      Store.class.getClassLoader(), new Class<?>[] {Store.class}, handler);
            });
    Guard holder = granted(ask(rig.open(), PLAIN));
    CompletableFuture<Guard> wait = ask(manager, PLAIN);
    rig.clock.pass(1_500);

    holder.close();
    rig.clock.pass(60_000);

    granted(wait).close();
    rig.assertNothingIsLeft();
  }
}
