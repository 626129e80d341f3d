package io.holdfast.internal.cdi.plan;

import io.holdfast.Fenced;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks that one method can be fenced, and names its data source. */
final class FencePlanner {
  private final Site site;
  private final Configuration config;
  private final List<String> problems;

  FencePlanner(Site site, Configuration config, List<String> problems) {
    this.site = site;
    this.config = config;
    this.problems = problems;
  }

  /** Returns {@link Plan#dataSource}; null too if a problem leaves it unknown. */
  @Nullable String plan(String manager, LockOptions options, Returns returns) {
    Fenced fenced = site.fenced();
    if (fenced == null) {
      return null;
    }
    if (options.limit() == Request.SHARED) {
      refuse(
          "a read lock cannot be fenced, as its readers would refuse each other; use mode = WRITE");
    } else if (options.limit() != Request.EXCLUSIVE) {
      refuse(
          "a semaphore cannot be fenced, as its holders would refuse each other; use permits = 1");
    }
    if (returns.asynchronous()) {
      refuse(
          "an asynchronous method cannot be fenced, as its work may leave the transaction's thread;"
              + " return a finished value");
    }
    try {
      String named = config.text().expand(fenced.value()).strip();
      if (!named.isEmpty()) {
        return named;
      }
    } catch (IllegalArgumentException e) {
      problems.add(problem(site, "value = \"" + fenced.value() + "\": " + e.getMessage()));
      return null;
    }
    return config.settings(manager).map(FencePlanner::dataSourceOf).orElse(null);
  }

  static String problem(Site site, String reason) {
    return "@Fenced on " + site.where() + ": " + reason;
  }

  private static String dataSourceOf(Settings settings) {
    return settings.fenceDataSource() == null ? "" : settings.fenceDataSource();
  }

  private void refuse(String reason) {
    boolean ofClass = Annotations.on(site.method()).fenced() == null;
    String otherwise =
        ofClass ? ", or move @Fenced from the class to its other methods" : ", or remove @Fenced";
    problems.add(problem(site, reason + otherwise));
  }
}
