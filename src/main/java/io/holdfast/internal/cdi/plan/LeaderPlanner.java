package io.holdfast.internal.cdi.plan;

import io.holdfast.Hold;
import io.holdfast.Locked;
import io.holdfast.UseLockManager;
import io.holdfast.internal.config.Durations;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.Names;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads one method's {@code @Leader} and overrides into a {@link LeaderPlan}. It carries on past a
 * problem, so that all are reported together; the plan is then of no use.
 */
final class LeaderPlanner {
  private static final List<String> ASYNCHRONOUS =
      List.of(
          "io.smallrye.common.annotation.RunOnVirtualThread",
          "jakarta.ejb.Asynchronous",
          "jakarta.enterprise.concurrent.Asynchronous");

  private final LeaderSite site;
  private final Configuration config;
  private final List<String> problems;

  LeaderPlanner(LeaderSite site, Configuration config, List<String> problems) {
    this.site = site;
    this.config = config;
    this.problems = problems;
  }

  LeaderPlan plan() {
    checkMethod();
    boolean enabled = !Boolean.FALSE.equals(member("enabled", "true", LeaderPlanner::flag));
    String written = site.leader().value();
    String name = member("value", written, LeaderPlanner::name);
    return new LeaderPlan(
        site.beanClass(),
        site.method(),
        manager(enabled),
        name == null ? written : name,
        expandedIfPossible(written),
        member("lease", site.leader().lease(), LeaderPlanner::lease),
        enabled);
  }

  private void checkMethod() {
    Method method = site.method();
    if (method.getReturnType() != void.class) {
      problem(
          "return type " + method.getReturnType().getName(),
          "the lock is released when the method returns, and nothing reads its result; return"
              + " void, once the work has ended");
    }
    List<Class<?>> parameters = List.of(method.getParameterTypes());
    if (!parameters.isEmpty() && !parameters.equals(List.of(Hold.class))) {
      problem("parameters", "only the hold can be passed; take one io.holdfast.Hold, or nothing");
    }
    for (String annotation : ASYNCHRONOUS) {
      if (Site.has(method, List.of(annotation))
          || Site.has(method.getDeclaringClass(), List.of(annotation))) {
        problem(
            "@" + annotation,
            "its work would run after the lock was released; remove it, since a leader already"
                + " has a thread of its own");
      }
    }
    Locked locked = site.others().locked();
    if (locked != null && List.of(locked.value()).contains(site.leader().value())) {
      problem(
          Planner.describe("value", site.leader().value(), Optional.empty()),
          "its @Locked has that name too, so the method would wait for itself; remove @Locked");
    }
  }

  /** A method that is switched off may name a manager that is not configured. */
  private String manager(boolean enabled) {
    UseLockManager use = site.others().manager();
    String on =
        use == null
            ? site.toString()
            : "@UseLockManager on " + Site.where(site.beanClass(), site.method());
    return config.manager(
        use == null ? "" : use.value(),
        "@UseLockManager",
        reason -> {
          if (enabled) {
            problems.add(on + ": " + reason);
          }
        });
  }

  /** Null if the member is wrong, or not known until the application starts. */
  private <T> @Nullable T member(
      String member, String written, Function<String, @Nullable T> parse) {
    String shown = member;
    try {
      Optional<String> key = config.overrideKey(site, member);
      shown = Planner.describe(member, key.map(config::value).orElse(written), key);
      String text = key.map(config::value).orElseGet(() -> config.text().expand(written));
      return config.known() || !written.contains("${") ? parse.apply(text) : null;
    } catch (IllegalArgumentException e) {
      problem(shown, e.getMessage());
      return null;
    }
  }

  /** A placeholder needs no value if an override takes its place. */
  private String expandedIfPossible(String written) {
    try {
      return config.text().expand(written);
    } catch (IllegalArgumentException unset) {
      return written;
    }
  }

  private static boolean flag(String text) {
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException("use true or false");
    }
    return text.equalsIgnoreCase("true");
  }

  private static String name(String text) {
    if (text.contains("#{")) {
      throw new IllegalArgumentException("a leader has no arguments to read; use fixed text");
    }
    return Names.check(text);
  }

  private static @Nullable Duration lease(String text) {
    if (text.isBlank()) {
      return null;
    }
    Duration lease = Durations.parse(text);
    if (lease.compareTo(Settings.SHORTEST_RENEWED_LEASE) < 0) {
      throw new IllegalArgumentException(
          "it is too short to be renewed; use at least "
              + Durations.format(Settings.SHORTEST_RENEWED_LEASE));
    }
    return lease;
  }

  private void problem(String member, @Nullable String reason) {
    problems.add(site + ", " + member + ": " + reason);
  }
}
