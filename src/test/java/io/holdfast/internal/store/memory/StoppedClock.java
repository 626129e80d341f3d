package io.holdfast.internal.store.memory;

import io.holdfast.internal.store.Inbox;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;

/** The clock of a {@code memory:} store, which moves only when a test sets it. */
public final class StoppedClock {
  private static final long EPOCH_MICROS = 1_800_000_000_000_000L;

  private final String name = UUID.randomUUID().toString();
  private volatile long micros = EPOCH_MICROS;

  @SuppressWarnings("unchecked")
  public StoppedClock() throws ReflectiveOperationException {
    Field field = MemoryStore.class.getDeclaredField("NAMED");
    field.setAccessible(true);
    Map<String, MemoryTable> tables = (Map<String, MemoryTable>) field.get(null);
    MemoryTable table = new MemoryTable(() -> micros, new MemoryTokens());
    // A table without a client is dropped whenever any store closes.
    table.attach("clock", new Inbox());
    synchronized (tables) {
      tables.put(name, table);
    }
  }

  /** The {@code holdfast.url} of the store. */
  public String url() {
    return "memory:" + name;
  }

  public void set(Duration sinceStart) {
    micros = EPOCH_MICROS + sinceStart.toNanos() / 1_000;
  }
}
