package io.holdfast.internal.store.memory;

import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Snapshot;
import java.util.function.LongSupplier;

/** Lets other test packages have a {@link MemoryTable} with its own clock and token counter. */
public final class BareTable {
  private final MemoryTable table;

  /** The clock gives microseconds since the epoch. */
  public BareTable(LongSupplier clock) {
    table = new MemoryTable(clock, new MemoryTokens());
  }

  /** A client's view, whose futures are done on return. */
  public Server connect(String client, Listener listener, boolean push) {
    return new MemoryStore(table, client, listener, push);
  }

  /** Reads a lock, and forgets its name if nothing in it is alive. */
  public Snapshot inspect(String name) {
    return table.apply(name, lock -> lock.inspect(name));
  }

  public boolean isEmpty() {
    return table.size() == 0;
  }
}
