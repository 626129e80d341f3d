package io.holdfast.internal.cdi;

import io.holdfast.internal.cdi.call.ApplicationBeans;
import io.holdfast.internal.cdi.call.DataSources;
import io.holdfast.internal.cdi.call.LeaderMethod;
import io.holdfast.internal.cdi.plan.BeanScan;
import io.holdfast.internal.cdi.plan.Configuration;
import io.holdfast.internal.cdi.plan.Plans;
import io.holdfast.internal.config.ConfigSettings;
import io.holdfast.internal.config.ManagerSettings;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/** An application whose settings and annotations have passed every check. */
record Deployment(ManagerSettings settings, Plans plans, Configuration config) {

  /**
   * Returns the name of the manager that a lookup in code selects, which no check could see.
   *
   * @throws IllegalArgumentException if there is no such manager
   */
  String requireManager(String written) {
    return config.manager(
        written,
        "@LockManagerName",
        reason -> {
          throw new IllegalArgumentException("Cannot provide the lock manager: " + reason);
        });
  }

  /** The application's configuration, with its settings or else what is wrong with them. */
  record Configured(Config config, @Nullable ManagerSettings settings, List<String> problems) {

    static Configured read() {
      Config config = ConfigProvider.getConfig();
      try {
        return new Configured(config, ConfigSettings.readAll(config), List.of());
      } catch (IllegalArgumentException e) {
        return new Configured(config, null, String.valueOf(e.getMessage()).lines().toList());
      }
    }

    /** Throws a {@code DeploymentException} with every problem, those of the settings included. */
    Deployment check(Collection<BeanScan> scans, ApplicationBeans beans) {
      Configuration configuration = new Configuration(config, settings);
      Plans plans =
          Plans.check(
              scans,
              configuration,
              problems,
              new DataSources(beans)::problemAtValidation,
              leader -> LeaderMethod.problem(leader, beans));
      return new Deployment(Objects.requireNonNull(settings), plans, configuration);
    }
  }
}
