package io.holdfast.internal.cdi;

import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.build.compatible.spi.BeanInfo;
import jakarta.enterprise.inject.build.compatible.spi.BuildCompatibleExtension;
import jakarta.enterprise.inject.build.compatible.spi.Registration;
import jakarta.enterprise.inject.build.compatible.spi.Validation;
import jakarta.enterprise.inject.spi.DeploymentException;

/**
 * Stops an application in which {@link HoldfastExtension} did not load, as when a shaded jar has
 * lost its service file. {@code @Locked} methods would otherwise run unlocked.
 *
 * <p>This class is listed in a different service file, which few libraries have and which therefore
 * tends to survive. It notices that Holdfast's beans are absent. If the container has found them by
 * scanning the shaded jar, {@link Scanned} fails instead.
 */
public class ExtensionCheck implements BuildCompatibleExtension {
  private static final String MISSING =
      "Holdfast's CDI extension did not load, so @Locked would not lock. The file"
          + " META-INF/services/jakarta.enterprise.inject.spi.Extension must list"
          + " io.holdfast.internal.cdi.HoldfastExtension. In a shaded jar, merge the service files:"
          + " use ServicesResourceTransformer with Maven, or mergeServiceFiles() with Gradle";

  private volatile boolean beansPresent;

  @Registration(types = Lifecycle.class)
  public void found(BeanInfo bean) {
    beansPresent = true;
  }

  @Validation
  public void check() {
    if (!beansPresent) {
      throw new DeploymentException(MISSING);
    }
  }

  /**
   * Stands in for the extension's bean, and fails as soon as it is needed: at start-up, by {@link
   * Lifecycle}. The extension vetoes it.
   */
  @Dependent
  public static class Scanned {
    @Produces
    public LockRuntime runtime() {
      throw new DeploymentException(MISSING);
    }
  }
}
