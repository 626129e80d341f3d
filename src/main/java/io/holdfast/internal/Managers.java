package io.holdfast.internal;

import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.config.Topology;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.internal.engine.runtime.Observer;
import io.holdfast.internal.observe.Observers;
import io.holdfast.internal.redis.RedisStores;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.majority.MajorityStore;
import io.holdfast.internal.store.memory.MemoryStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Puts a lock manager together from its settings. */
public final class Managers {
  private Managers() {}

  public static DefaultLockManager create(Map<String, String> settings) {
    Host plain = Host.plain();
    Observer observer = Observers.create(type -> Optional.empty());
    Host host = new Host(plain.threads(), plain.watchdog(), plain.onLost(), observer, null);
    return create(Settings.from(settings), host);
  }

  public static DefaultLockManager create(Settings settings, Host host) {
    return new DefaultLockManager(
        settings,
        host,
        (client, listener, timers) -> open(settings, host, client, listener, timers));
  }

  private static Store open(
      Settings settings, Host host, String client, Listener listener, Timers timers) {
    if (settings.memory() != null) {
      return new MemoryStore(settings.memory(), client, listener, !settings.poll());
    }
    if (settings.topology() != Topology.REDLOCK) {
      return RedisStores.open(
          settings, settings.endpoints(), host.clientConfig(), client, listener);
    }
    List<Function<Listener, Server>> servers =
        RedisStores.each(settings, host.clientConfig(), client);
    return new MajorityStore(servers, listener, timers, settings.timeout());
  }
}
