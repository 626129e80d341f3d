package io.holdfast.internal.cdi;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.Hold;
import io.holdfast.Leadership;
import io.holdfast.LockInfo;
import io.holdfast.LockManager;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * One of the container's managers as applications see it: everything but {@link #close()}. It asks
 * for the manager at each call, as beans may be injected before the application can start one.
 *
 * <p>After passivation it is the manager of the node that reads it back, and its locks keep their
 * fairness, permits and lease.
 */
final class InjectedManager implements LockManager, Serializable {
  private static final long serialVersionUID = 1L;

  private final transient LockRuntime runtime;
  private final transient String managerName;

  InjectedManager(LockRuntime runtime, String managerName) {
    this.runtime = runtime;
    this.managerName = managerName;
  }

  private LockManager manager() {
    return runtime.manager(managerName);
  }

  @Override
  public DistributedLock getLock(String name) {
    return manager().getLock(name);
  }

  @Override
  public DistributedLock getFencedLock(String name) {
    return manager().getFencedLock(name);
  }

  @Override
  public DistributedLock getFairLock(String name) {
    return manager().getFairLock(name);
  }

  @Override
  public DistributedReadWriteLock getReadWriteLock(String name) {
    return manager().getReadWriteLock(name);
  }

  @Override
  public DistributedLock getSemaphore(String name, int permits) {
    return manager().getSemaphore(name, permits);
  }

  @Override
  public DistributedLock getMultiLock(String... names) {
    return manager().getMultiLock(names);
  }

  @Override
  public DistributedLock getMultiLock(Collection<String> names) {
    return manager().getMultiLock(names);
  }

  @Override
  public DistributedLock getMultiLock(DistributedLock... locks) {
    return manager().getMultiLock(locks);
  }

  @Override
  public Leadership lead(String name, Leadership.Task task) {
    return manager().lead(name, task);
  }

  @Override
  public Leadership lead(String name, Duration lease, Leadership.Task task) {
    return manager().lead(name, lease, task);
  }

  @Override
  public Hold currentHold() {
    return runtime.calls().currentHold();
  }

  @Override
  public List<LockInfo> list(String namePrefix, int limit) {
    return manager().list(namePrefix, limit);
  }

  @Override
  public boolean isClosed() {
    return manager().isClosed();
  }

  @Override
  public void close() {
    throw new IllegalStateException(
        "The injected LockManager belongs to the container, which closes it at shutdown");
  }

  /** A named manager has no proxy, so it is written itself when its bean is passivated. */
  private Object writeReplace() {
    return new ManagerFinder.SerialManager(runtime.finder(managerName));
  }
}
