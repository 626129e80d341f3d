package io.holdfast.internal.engine.runtime;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** What only a manager in a CDI container can do. */
public interface Container {
  /** Is serialized with each lock, and finds the manager again when the lock is read. */
  Supplier<LockManager> finder();

  /** Implements {@link DistributedLock#lockForTransaction}. */
  Hold lockForTransaction(DistributedLock lock, Duration wait) throws InterruptedException;

  /** Implements {@link Hold#fence}, with regard to the thread's JTA transactions. */
  void fence(Hold hold, Connection connection) throws SQLException;

  /** The entries that the calling thread's transaction keeps, and those that it has suspended. */
  List<? extends Hold> keptByTransactions();
}
