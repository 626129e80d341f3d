package io.holdfast.internal.cdi;

import io.holdfast.LockManager;
import jakarta.enterprise.inject.spi.BeanManager;
import java.io.Serializable;
import java.util.function.Supplier;

/**
 * Finds a container's lock manager after passivation, on whichever thread or node that happens. CDI
 * makes a {@code BeanManager} serializable, and reads it back as that of the same application.
 *
 * @param name empty for the default manager
 */
record ManagerFinder(BeanManager beans, String name)
    implements Supplier<LockManager>, Serializable {
  @Override
  public LockManager get() {
    return new InjectedManager(beans.createInstance().select(LockRuntime.class).get(), name);
  }

  /** What is written for an injected manager. */
  record SerialManager(ManagerFinder finder) implements Serializable {
    private Object readResolve() {
      return finder.get();
    }
  }
}
