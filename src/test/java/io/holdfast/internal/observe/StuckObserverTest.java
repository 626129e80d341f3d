package io.holdfast.internal.observe;

import static io.holdfast.testing.Outcomes.failureOf;
import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.SHORT_LEASE;
import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockLost;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.Managers;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.internal.engine.runtime.Observer;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Metrics, traces and logs end in users' code, which may block for good. */
@LockTests
class StuckObserverTest {
  private final CompletableFuture<Void> unstuck = new CompletableFuture<>();
  private final List<Thread> made = new CopyOnWriteArrayList<>();
  private final Logger logger = Logger.getLogger("io.holdfast");

  @AfterEach
  void unstick() {
    unstuck.complete(null);
  }

  @Test
  void locksGoOnWhileAnObserverIsStuck(Rig rig) throws Exception {
    rig.allowWarnings("was lost");
    try (LockManager locks = manager(rig, new Stuck(Thread.currentThread()), lost -> {})) {
      LockHandle kept = resultOf(locks.getLock("kept").acquireAsync(LONG));
      assertThat(failureOf(locks.getLock("kept").acquireAsync(ofMillis(10))))
          .isInstanceOf(LockBusyException.class);
      resultOf(locks.getLock("closed").acquire(LONG).closeAsync().toCompletableFuture());
      locks.getMultiLock("one", "two").acquire(LONG).close();
      CompletableFuture<Void> expired = new CompletableFuture<>();
      locks.getLock("fixed").withLease(ofMillis(500)).acquire(LONG).onLost(completing(expired));
      CompletableFuture<Void> removed = new CompletableFuture<>();
      locks.getLock("removed").acquire(LONG).onLost(completing(removed));
      rig.there().getLock("removed").forceUnlock();

      resultOf(expired);
      resultOf(removed);
      throughout(SHORT_LEASE.plusMillis(500), kept::ensureValid);
      kept.close();
      unstick();
    }
  }

  @Test
  void futuresCompleteAfterTheManagerHasClosedWhileAnObserverIsStuck(Rig rig) throws Exception {
    rig.allowWarnings("was lost", "left to expire");
    rig.configure("timeout=500ms");
    LockManager locks = manager(rig, new Stuck(Thread.currentThread()), lost -> {});
    LockHandle handle = rig.lock(locks).acquire(LONG);
    locks.close();

    assertThat(failureOf(rig.lock(locks).acquireAsync(LONG)))
        .isInstanceOf(LockUnavailableException.class);
    assertThat(failureOf(handle.closeAsync().toCompletableFuture()))
        .isInstanceOf(LockLostException.class);
    unstick();
    eventually().until(() -> made.stream().noneMatch(Thread::isAlive));
  }

  @Test
  void locksGoOnWhileALogHandlerIsStuck(Rig rig) throws Exception {
    rig.allowWarnings("was lost", "eviction policy", "refused SUBSCRIBE");
    RedisServer server = rig.ownServer();
    try (Jedis admin = new Jedis(server.address())) {
      admin.configSet("maxmemory-policy", "allkeys-lru");
      admin.aclSetUser("default", "-subscribe");
    }
    Handler handler = new StuckHandler(rig.name(), server.address().toString());
    logger.addHandler(handler);
    CompletableFuture<LockLost> event = new CompletableFuture<>();
    try (LockManager locks = manager(rig, Observer.NONE, event::complete)) {
      LockHandle kept = locks.getLock("kept").acquire(LONG);
      rig.lock(locks).acquire(LONG);
      rig.lock(locks).forceUnlock();

      assertThat(resultOf(event).lockName()).isEqualTo(rig.name());
      throughout(SHORT_LEASE.plusMillis(500), kept::ensureValid);
      kept.close();
      unstick();
    } finally {
      logger.removeHandler(handler);
    }
  }

  private Thread newThread(Runnable task) {
    Thread thread = Host.plain().threads().newThread(task);
    made.add(thread);
    return thread;
  }

  private LockManager manager(Rig rig, Observer observer, Consumer<LockLost> onLost) {
    Host host = new Host(this::newThread, null, onLost, observer, null);
    return Managers.create(Settings.from(rig.settings("lease=" + SHORT_LEASE)), host);
  }

  private static Runnable completing(CompletableFuture<Void> future) {
    return () -> future.complete(null);
  }

  /** Blocks every thread but the caller's, which an observer is free to hold up. */
  private final class Stuck implements Observer, Observer.Probe {
    private final Thread caller;

    Stuck(Thread caller) {
      this.caller = caller;
    }

    private void block() {
      if (!Thread.currentThread().equals(caller)) {
        unstuck.join();
      }
    }

    @Override
    public Probe begin(String label, String kind) {
      return this;
    }

    @Override
    public void renewalFailed(String label) {
      block();
    }

    @Override
    public void granted() {
      block();
    }

    @Override
    public void busy() {
      block();
    }

    @Override
    public void lost(LockLost.Reason reason) {
      block();
    }

    @Override
    public void released() {
      block();
    }
  }

  /** Blocks on the lines that are about this test's lock or server. */
  private final class StuckHandler extends Handler {
    private final String lock;
    private final String server;

    StuckHandler(String lock, String server) {
      this.lock = lock;
      this.server = server;
    }

    @Override
    public void publish(LogRecord line) {
      if (line.getMessage().contains(lock) || line.getMessage().contains(server)) {
        unstuck.join();
      }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }
}
