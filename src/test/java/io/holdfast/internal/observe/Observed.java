package io.holdfast.internal.observe;

import io.holdfast.internal.Managers;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.internal.engine.runtime.Observer;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Wires observers and managers as a container with the given beans would. */
final class Observed {
  private Observed() {}

  static Observer by(Object... beans) {
    return Observers.create(type -> Stream.of(beans).filter(type::isInstance).findFirst());
  }

  static Observer forManager(String manager, Object bean) {
    return Observers.create(type -> Optional.of(bean).filter(type::isInstance), manager);
  }

  static DefaultLockManager manager(Observer observer) {
    Host host = new Host(Host.plain().threads(), null, lost -> {}, observer, null);
    return Managers.create(Settings.from(Map.of("holdfast.url", "memory:")), host);
  }
}
