package io.holdfast.internal.cdi;

import io.holdfast.LockManager;
import jakarta.enterprise.inject.spi.BeanManager;
import java.io.Serializable;
import java.util.function.Supplier;

/**
 * Finds a container's lock manager after passivation, on whichever thread or node that happens. CDI
 * makes a {@code BeanManager} serializable, and reads it back as that of the same application.
 */
record ManagerFinder(BeanManager beans) implements Supplier<LockManager>, Serializable {
  @Override
  public LockManager get() {
    return beans.createInstance().select(LockRuntime.class).get().manager();
  }
}
