package io.holdfast.internal;

import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.Host;
import io.holdfast.internal.engine.Manager;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.MemoryStore;
import io.holdfast.internal.store.Store;
import java.util.Map;

/** Puts a lock manager together from its settings. */
public final class Managers {
  private Managers() {}

  public static Manager create(Map<String, String> settings) {
    return create(Settings.from(settings), Host.plain());
  }

  public static Manager create(Settings settings, Host host) {
    return new Manager(
        settings,
        host,
        (client, listener, timers) -> open(settings, host, client, listener, timers));
  }

  private static Store open(
      Settings settings, Host host, String client, Listener listener, Timers timers) {
    if (settings.memory() != null) {
      return new MemoryStore(settings.memory(), client, listener, !settings.poll());
    }
    throw new UnsupportedOperationException("Only memory: can be opened yet");
  }
}
