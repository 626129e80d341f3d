package io.holdfast.internal.cli;

import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.hold.SingleLock;
import picocli.CommandLine.Parameters;

/** The lock that {@code show} and {@code unlock} are given. */
final class LockArgument {
  @Parameters(paramLabel = "NAME", description = "The lock's name, without the key prefix.")
  String name = "";

  /** A view that sees every holder of the name, readers and a semaphore's too. */
  SingleLock in(DefaultLockManager manager) {
    return DefaultLockManager.lockableOf(manager.getLock(Arguments.checkDecoded(name)))
        .members()
        .get(0);
  }

  /** The start of a sentence about the lock. */
  String describe(DefaultLockManager manager) {
    return "Lock '" + Output.withoutCredentials(name) + "' " + StoreCommand.where(manager);
  }
}
