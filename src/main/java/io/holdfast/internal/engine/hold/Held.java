package io.holdfast.internal.engine.hold;

import io.holdfast.Hold;
import io.holdfast.internal.engine.runtime.Container;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** A hold that can tell which locks of which managers it has. Every hold of ours is one. */
public interface Held extends Hold {
  /** In the order of {@link #names()}. */
  List<HeldLock> locks();

  @Override
  default void extend(Duration lease) {
    Extending.extend(this, locks(), lease);
  }

  @Override
  default void fence(Connection connection) throws SQLException {
    for (HeldLock lock : locks()) {
      Container container = lock.engine().host.container();
      if (container != null) {
        container.fence(this, connection);
        return;
      }
    }
    new Fence(this).record(connection, false);
  }
}
