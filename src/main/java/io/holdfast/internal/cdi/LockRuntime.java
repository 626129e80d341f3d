package io.holdfast.internal.cdi;

import static java.util.Objects.requireNonNull;

import io.holdfast.LockUnavailableException;
import io.holdfast.internal.Managers;
import io.holdfast.internal.cdi.call.ApplicationBeans;
import io.holdfast.internal.cdi.call.Calls;
import io.holdfast.internal.cdi.call.DataSources;
import io.holdfast.internal.config.ManagerSettings;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.Shutdown;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An application's managers, from first use to the container's last hook.
 *
 * <p>It is never behind a proxy, so calls still release after the container has gone. Only the
 * extensions can create it: an application that has Holdfast's beans without one fails to start,
 * where it would otherwise run its methods unlocked.
 *
 * <p>A closed manager can stay in the heap after a redeploy, with no threads or connections; on
 * Payara, two were left after ten redeploys. Payara's pooled threads, such as its transaction
 * timer, keep the class loader of the deployment that made them start. Java 17 also keeps the last
 * record class whose generated {@code equals}, {@code hashCode} or {@code toString} ran. Holdfast
 * calls none of those on its own records, but an application may. Neither cause grows with the
 * number of redeploys.
 */
public final class LockRuntime {
  private record Started(
      Map<String, DefaultLockManager> managers, Calls calls, Leaders leaders, Shutdown shutdown) {}

  private final ApplicationBeans beans;
  private final Supplier<Deployment> checker;

  // Written under the monitor.
  private volatile @Nullable Started started;
  private @Nullable Deployment deployment;
  private boolean closed;

  LockRuntime(ApplicationBeans beans, Supplier<Deployment> checker) {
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

  /**
   * The application is starting. Only now has a server bound the JNDI names of its data sources.
   */
  void startUp() {
    deployment().plans().checkDataSources(new DataSources(beans)::problemAtStart);
    started();
  }

  Calls calls() {
    return started().calls();
  }

  @Nullable Calls callsIfStarted() {
    Started running = started;
    return running == null ? null : running.calls();
  }

  Leaders leaders() {
    return started().leaders();
  }

  Collection<DefaultLockManager> managers() {
    return started().managers().values();
  }

  /**
   * @param name empty for the default manager
   * @throws IllegalArgumentException if no such manager is configured
   */
  DefaultLockManager manager(String name) {
    Map<String, DefaultLockManager> managers = started().managers();
    if (!managers.containsKey(name)) {
      deployment().requireManager(name);
    }
    return requireNonNull(managers.get(name));
  }

  ManagerFinder finder(String name) {
    return new ManagerFinder(beans.manager(), name);
  }

  /** Shutdown begins: tells every leader to stop, and returns at once. */
  void stepDown() {
    Started running = started;
    if (running != null) {
      running.shutdown().begin();
    }
  }

  /** Step one of shutdown: wakes waiters and lets running calls finish, while CDI still works. */
  void drain() {
    Started running = started;
    if (running != null) {
      running.shutdown().drain();
    }
  }

  /** Step two, after the application's own callbacks. */
  void close() {
    Started running;
    synchronized (this) {
      closed = true;
      running = started;
    }
    if (running != null) {
      running.shutdown().close();
    }
  }

  /** Starts the managers if need be: an eager EJB runs before the {@code Startup} event. */
  private Started started() {
    Started running = started;
    return running != null ? running : start();
  }

  private synchronized Started start() {
    Started running = started;
    if (running != null) {
      return running;
    }
    if (closed) {
      throw new LockUnavailableException(
          "", "The lock manager is closed: its container has stopped");
    }
    Deployment checked = deployment();
    ManagerSettings all = checked.settings();
    ContainerHost container = new ContainerHost(beans, checked.config().text());
    Map<String, DefaultLockManager> managers = new TreeMap<>();
    try {
      for (Settings settings : all.byName().values()) {
        ContainerServices services = new ContainerServices(this, settings.name());
        managers.put(
            settings.name(),
            Managers.create(settings, container.host(settings, all.anyNamed(), services)));
      }
      Calls calls = new Calls(this::manager, checked.plans(), beans);
      Leaders leaders =
          new Leaders(
              checked.plans().leaders().all(), name -> requireNonNull(managers.get(name)), beans);
      running =
          new Started(managers, calls, leaders, DefaultLockManager.shutdownOf(managers.values()));
    } catch (RuntimeException e) {
      managers.values().forEach(DefaultLockManager::close);
      throw e;
    }
    started = running;
    return running;
  }
}
