package io.holdfast.internal.cdi;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockManager;
import io.holdfast.internal.cdi.call.Calls;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.hold.Guard;
import io.holdfast.internal.engine.hold.Held;
import io.holdfast.internal.engine.runtime.Container;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** Gives one manager's locks access to their application's transactions and passivation. */
final class ContainerServices implements Container {
  private final LockRuntime runtime;
  private final String manager;

  ContainerServices(LockRuntime runtime, String manager) {
    this.runtime = runtime;
    this.manager = manager;
  }

  @Override
  public Supplier<LockManager> finder() {
    return runtime.finder(manager);
  }

  @Override
  public Hold lockForTransaction(DistributedLock lock, Duration wait) throws InterruptedException {
    return runtime.calls().lockForTransaction(DefaultLockManager.lockableOf(lock), wait);
  }

  @Override
  public void fence(Hold hold, Connection connection) throws SQLException {
    runtime.calls().fence((Held) hold, connection);
  }

  @Override
  public List<Guard> keptByTransactions() {
    Calls calls = runtime.callsIfStarted();
    return calls == null ? List.of() : calls.keptByTransactions();
  }
}
