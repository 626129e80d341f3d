package io.holdfast.it.telemetry;

import io.holdfast.internal.cdi.HoldfastExtension;
import jakarta.enterprise.inject.se.SeContainer;
import org.jboss.weld.environment.se.Weld;

/** Starts Weld with Holdfast, on the {@code memory:} store that the build sets. */
final class Containers {
  private Containers() {}

  static SeContainer start(Class<?>... beans) {
    return new Weld()
        .disableDiscovery()
        .skipShutdownHook()
        .addExtension(new HoldfastExtension())
        .addBeanClasses(beans)
        .initialize();
  }
}
