package io.holdfast.it.cli;

import io.holdfast.LockManager;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An application's nodes, whose locks the command line looks at. */
final class Nodes implements AutoCloseable {
  private final Map<String, String> settings;
  private final List<LockManager> managers = new ArrayList<>();

  Nodes(String url) {
    this(Map.of("holdfast.url", url));
  }

  Nodes(Map<String, String> settings) {
    this.settings = settings;
  }

  /** A new manager with this node name, and further full keys and their values. */
  LockManager node(String name, String... keysAndValues) {
    Map<String, String> all = new HashMap<>(settings);
    all.put("holdfast.node", name);
    all.put("holdfast.shutdown.grace", "0");
    all.put("holdfast.shutdown.release-all", "true");
    for (int i = 0; i < keysAndValues.length; i += 2) {
      all.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    LockManager manager = LockManager.create(all);
    managers.add(manager);
    return manager;
  }

  /** Runs code on a thread with this name. Its waits end when the nodes close. */
  static void onThread(String name, Runnable code) {
    Thread thread = new Thread(code, name);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((ended, closed) -> {});
    thread.start();
  }

  @Override
  public void close() {
    managers.forEach(LockManager::close);
  }
}
