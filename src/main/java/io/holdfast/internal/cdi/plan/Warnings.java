package io.holdfast.internal.cdi.plan;

import static java.lang.System.Logger.Level.WARNING;

import io.holdfast.internal.text.Text;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Logs each warning about an application's names once, however often a method is planned. */
final class Warnings {
  private static final System.Logger LOG = System.getLogger(Warnings.class.getName());

  private final boolean running;
  private final Set<String> logged = ConcurrentHashMap.newKeySet();

  /**
   * @param running false in a build, which stays silent because start-up checks everything again
   */
  Warnings(boolean running) {
    this.running = running;
  }

  void log(String warning) {
    if (running && logged.add(warning)) {
      LOG.log(WARNING, Text.printable(warning));
    }
  }
}
