package io.holdfast.internal.cdi;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.Leadership;
import io.holdfast.LockManager;
import io.holdfast.LockManagerName;
import io.holdfast.LockName;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.inject.Inject;
import java.lang.annotation.Annotation;
import org.jspecify.annotations.Nullable;

/** What applications inject. */
@Dependent
public class LockProducers {
  private final LockRuntime runtime;

  @Inject
  public LockProducers(LockRuntime runtime) {
    this.runtime = runtime;
  }

  @Produces
  @ApplicationScoped
  public LockManager manager() {
    return new InjectedManager(runtime, runtime.deployment().requireManager(""));
  }

  static LockManager managerFor(InjectionPoint point, LockRuntime runtime) {
    LockManagerName named = qualifier(point, LockManagerName.class);
    String name = runtime.deployment().requireManager(named == null ? "" : named.value());
    return new InjectedManager(runtime, name);
  }

  /** An injection point need not have all of a bean's qualifiers, so this serves every manager. */
  @Produces
  @LockName("")
  @LockManagerName("")
  public DistributedLock lock(InjectionPoint point) {
    LockName lock = lockName(point);
    LockManager manager = managerFor(point, runtime);
    return lock.fair() ? manager.getFairLock(name(lock)) : manager.getLock(name(lock));
  }

  @Produces
  @LockName("")
  @LockManagerName("")
  public DistributedReadWriteLock readWriteLock(InjectionPoint point) {
    return managerFor(point, runtime).getReadWriteLock(name(lockName(point)));
  }

  /** It has no disposer, since the election outlives the beans that inject it. */
  @Produces
  @LockName("")
  @LockManagerName("")
  public Leadership leadership(InjectionPoint point) {
    LockManagerName named = qualifier(point, LockManagerName.class);
    String manager =
        named == null ? "" : runtime.deployment().config().text().expand(named.value()).strip();
    return new InjectedLeadership(runtime, manager, name(lockName(point)));
  }

  private String name(LockName qualifier) {
    return runtime.deployment().config().text().expand(qualifier.value());
  }

  private static LockName lockName(InjectionPoint point) {
    LockName name = qualifier(point, LockName.class);
    if (name == null) {
      throw new IllegalArgumentException("A lock needs a name: add @LockName to " + point);
    }
    return name;
  }

  private static <A extends Annotation> @Nullable A qualifier(InjectionPoint point, Class<A> type) {
    return point.getQualifiers().stream()
        .filter(type::isInstance)
        .map(type::cast)
        .findAny()
        .orElse(null);
  }
}
