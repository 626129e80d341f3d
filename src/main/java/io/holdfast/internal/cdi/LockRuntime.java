package io.holdfast.internal.cdi;

import io.holdfast.LockUnavailableException;
import io.holdfast.internal.Managers;
import io.holdfast.internal.cdi.call.Calls;
import io.holdfast.internal.engine.DefaultLockManager;
import jakarta.enterprise.inject.spi.BeanManager;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An application's one manager, from first use to the container's last hook.
 *
 * <p>It is never behind a proxy, so calls still release after the container has gone. Only the
 * extensions can create it: an application that has Holdfast's beans without one fails to start,
 * where it would otherwise run its methods unlocked.
 */
public final class LockRuntime {
  private final BeanManager beans;
  private final Supplier<Deployment> checker;

  // Written under the monitor.
  private volatile @Nullable Calls calls;
  private @Nullable Deployment deployment;
  private boolean closed;

  LockRuntime(BeanManager beans, Supplier<Deployment> checker) {
    this.beans = beans;
    this.checker = checker;
  }

  /** Checks the application the first time, and throws a {@code DeploymentException} if need be. */
  synchronized Deployment deployment() {
    if (deployment == null) {
      deployment = checker.get();
    }
    return deployment;
  }

  /** Starts the manager if need be: an eager EJB runs before the {@code Startup} event. */
  Calls calls() {
    Calls started = calls;
    return started != null ? started : start();
  }

  @Nullable Calls callsIfStarted() {
    return calls;
  }

  DefaultLockManager manager() {
    return calls().manager();
  }

  /** Step one of shutdown: wakes waiters and lets running calls finish, while CDI still works. */
  void drain() {
    Calls started = calls;
    if (started != null) {
      started.manager().drain();
    }
  }

  /** Step two, after the application's own callbacks. */
  void close() {
    Calls started;
    synchronized (this) {
      closed = true;
      started = calls;
    }
    if (started != null) {
      started.manager().close();
    }
  }

  private synchronized Calls start() {
    Calls started = calls;
    if (started != null) {
      return started;
    }
    if (closed) {
      throw new LockUnavailableException(
          "", "The lock manager is closed: its container has stopped");
    }
    Deployment checked = deployment();
    DefaultLockManager manager =
        Managers.create(checked.settings(), new ContainerHost(beans).host(checked.settings()));
    try {
      started = new Calls(manager, checked.plans(), beans);
    } catch (RuntimeException e) {
      manager.close();
      throw e;
    }
    calls = started;
    return started;
  }
}
