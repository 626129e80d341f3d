package io.holdfast.bench;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;

/** Another build of Holdfast, in a class loader of its own, so that one run can compare the two. */
final class BaselineLocks implements Client {
  private final Class<?> api;
  private final Object manager;

  BaselineLocks(ClassLoader loader, Address address) throws ReflectiveOperationException {
    api = loader.loadClass("io.holdfast.LockManager");
    manager = api.getMethod("create", Map.class).invoke(null, HoldfastLocks.settings(address));
  }

  /** The jar comes first, and takes its dependencies from the benchmark's class path. */
  static ClassLoader load(Path jar) {
    String path = jar + File.pathSeparator + System.getProperty("java.class.path");
    List<URL> urls = new ArrayList<>();
    try {
      for (String entry : path.split(File.pathSeparator, -1)) {
        urls.add(Path.of(entry).toUri().toURL());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  @Override
  public Mutex mutex(Kind kind, String name) {
    return Mutex.of(
        switch (kind) {
          case PLAIN -> (Lock) get("getLock", String.class, name);
          case FAIR -> (Lock) get("getFairLock", String.class, name);
          case READ -> ((ReadWriteLock) get("getReadWriteLock", String.class, name)).readLock();
          case MULTI -> (Lock) get("getMultiLock", Collection.class, Client.members(name).toList());
        });
  }

  private Object get(String method, Class<?> type, Object argument) {
    try {
      return api.getMethod(method, type).invoke(manager, argument);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The baseline has no working " + method, e);
    }
  }

  @Override
  public void close() {
    try {
      ((AutoCloseable) manager).close();
    } catch (Exception e) {
      throw new IllegalStateException("The baseline did not close", e);
    }
  }
}
