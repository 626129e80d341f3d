package io.holdfast.internal.engine;

import io.holdfast.DistributedLock;
import io.holdfast.LockManager;
import io.holdfast.internal.engine.hold.Lockable;
import io.holdfast.internal.engine.hold.MultiLock;
import io.holdfast.internal.engine.hold.SingleLock;
import io.holdfast.internal.engine.runtime.Container;
import io.holdfast.internal.engine.runtime.Reports;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Request;
import java.io.NotSerializableException;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What is written for a lock when a session or a stateful EJB is passivated: how to ask its manager
 * for it again. No hold is written, so a copy on another node holds nothing.
 *
 * <p>A stored session may be read by a later release, so keep the names of these records and of
 * their components.
 */
@SuppressWarnings("ArrayRecordComponent") // It is only written and read, never compared.
record SerialLock(Member[] members, boolean multi) implements Serializable {

  static SerialLock of(Lockable lockable) throws NotSerializableException {
    List<SingleLock> locks = lockable.members();
    Member[] members = new Member[locks.size()];
    for (int i = 0; i < members.length; i++) {
      SingleLock lock = locks.get(i);
      Container container = lock.engine().host.container();
      if (container == null) {
        throw new NotSerializableException(
            Reports.lock(lock.name())
                + " is from LockManager.create, so nothing could find its manager again; get it"
                + " from the injected LockManager, or make its field transient");
      }
      LockOptions options = lock.options();
      members[i] =
          new Member(
              container.finder(),
              lock.name(),
              options.limit(),
              options.fair(),
              lock.oneSide(),
              options.fixed() ? options.lease() : null,
              options.fixed() ? null : options.lease(),
              options.atLeast());
    }
    return new SerialLock(members, lockable instanceof MultiLock);
  }

  private Object readResolve() {
    DistributedLock[] locks = new DistributedLock[members.length];
    for (int i = 0; i < locks.length; i++) {
      locks[i] = members[i].lock();
    }
    return multi ? members[0].manager().get().getMultiLock(locks) : locks[0];
  }

  /**
   * {@code lease} is a fixed lease. Older releases wrote neither {@code renewedLease} nor {@code
   * atLeast}, which are then read as null.
   */
  record Member(
      Supplier<LockManager> manager,
      String name,
      int limit,
      boolean fair,
      boolean oneSide,
      @Nullable Duration lease,
      @Nullable Duration renewedLease,
      @Nullable Duration atLeast)
      implements Serializable {

    DistributedLock lock() {
      DistributedLock lock = withDefaults(manager.get());
      lock = lease == null ? lock : lock.withLease(lease);
      lock = renewedLease == null ? lock : lock.withRenewedLease(renewedLease);
      return atLeast == null ? lock : lock.withHoldAtLeast(atLeast);
    }

    private DistributedLock withDefaults(LockManager locks) {
      if (limit == Request.SHARED) {
        return locks.getReadWriteLock(name).readLock();
      }
      if (oneSide) {
        return locks.getReadWriteLock(name).writeLock();
      }
      // A semaphore of one permit is the plain lock.
      return fair ? locks.getFairLock(name) : locks.getSemaphore(name, limit);
    }
  }
}
