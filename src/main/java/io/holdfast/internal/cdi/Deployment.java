package io.holdfast.internal.cdi;

import io.holdfast.internal.cdi.plan.BeanScan;
import io.holdfast.internal.cdi.plan.Configuration;
import io.holdfast.internal.cdi.plan.Plans;
import io.holdfast.internal.cdi.template.ConfigText;
import io.holdfast.internal.config.ConfigSettings;
import io.holdfast.internal.config.Settings;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/** An application whose settings and annotations have passed every check. */
record Deployment(Settings settings, Plans plans, ConfigText text) {

  /** The application's configuration, with its settings or else what is wrong with them. */
  record Configured(Config config, @Nullable Settings settings, List<String> problems) {

    static Configured read() {
      Config config = ConfigProvider.getConfig();
      try {
        return new Configured(config, ConfigSettings.read(config), List.of());
      } catch (IllegalArgumentException e) {
        return new Configured(config, null, String.valueOf(e.getMessage()).lines().toList());
      }
    }

    /** Throws a {@code DeploymentException} with every problem, those of the settings included. */
    Deployment check(Collection<BeanScan> beans) {
      Configuration configuration = new Configuration(config, settings);
      Plans plans = Plans.check(beans, configuration, problems);
      return new Deployment(Objects.requireNonNull(settings), plans, configuration.text());
    }
  }
}
