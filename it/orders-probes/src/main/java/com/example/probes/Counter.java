package com.example.probes;

import com.example.orders.Database;
import io.holdfast.Hold;
import io.holdfast.LockLost;
import io.holdfast.LockManager;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.inject.Inject;

/** A read-modify-write with no token check, so that only the lock protects it. */
@ApplicationScoped
public class Counter {
  @Inject Database database;
  @Inject LockManager locks;

  /** Adds one, and then ends as the test asked: "throw", "lose" or, for anything else, normally. */
  public void increment(String name, String ending) {
    int value = database.queryInt("SELECT value FROM counters WHERE name = ?", name).orElseThrow();
    database.update("UPDATE counters SET value = ? WHERE name = ?", value + 1, name);
    Stage.breakpoint(name + ".body");
    if ("throw".equals(ending)) {
      throw new ArithmeticException("as asked");
    }
    if ("lose".equals(ending)) {
      Hold hold = locks.currentHold();
      Stage.until(() -> !hold.isValid());
    }
  }

  /** Writes a value that the database takes at first, and refuses at the commit. */
  public void spoil(String name) {
    database.update("UPDATE counters SET value = -1 WHERE name = ?", name);
  }

  void noteLoss(@Observes LockLost event) {
    Stage.note(event.lockName() + ".lost", event.reason());
  }

  void noteLossAsync(@ObservesAsync LockLost event) {
    Stage.note(event.lockName() + ".lost-async", event.reason());
  }
}
