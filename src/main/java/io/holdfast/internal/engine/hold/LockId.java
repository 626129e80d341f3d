package io.holdfast.internal.engine.hold;

import io.holdfast.internal.engine.runtime.Engine;
import org.jspecify.annotations.Nullable;

/** What identifies a lock in this JVM: its manager and its name. */
public record LockId(Engine engine, String name) {
  // Written out, because on Java 17 the generated methods keep their class loader alive.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LockId id && engine.equals(id.engine) && name.equals(id.name);
  }

  @Override
  public int hashCode() {
    return 31 * engine.hashCode() + name.hashCode();
  }
}
