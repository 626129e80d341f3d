package io.holdfast.bench;

import io.holdfast.LockManager;
import java.util.Map;

/** Holdfast with its default settings. */
final class HoldfastLocks implements Client {
  private final LockManager manager;

  HoldfastLocks(Address address) {
    manager = LockManager.create(settings(address));
  }

  static Map<String, String> settings(Address address) {
    String topology = address.cluster() ? "cluster" : "standalone";
    return Map.of("holdfast.url", address.url(), "holdfast.topology", topology);
  }

  @Override
  public Mutex mutex(Kind kind, String name) {
    return Mutex.of(
        switch (kind) {
          case PLAIN -> manager.getLock(name);
          case FAIR -> manager.getFairLock(name);
          case READ -> manager.getReadWriteLock(name).readLock();
          case MULTI -> manager.getMultiLock(Client.members(name).toList());
        });
  }

  @Override
  public void close() {
    manager.close();
  }
}
