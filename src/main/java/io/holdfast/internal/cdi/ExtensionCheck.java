package io.holdfast.internal.cdi;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.internal.cdi.call.Apis;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.spi.DeploymentException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.util.Collections;

/**
 * Stops an application in which {@link HoldfastExtension} cannot load, as when a shaded jar has
 * lost its service file. {@code @Locked} methods would otherwise run unlocked.
 *
 * <p>{@link HoldfastBuildExtension} is listed in a different service file, which few libraries have
 * and which therefore tends to survive. Weld creates it before skipping it, and that is when this
 * check runs. An extension that Weld did run would keep the deployment in a static field of Weld's.
 *
 * <p>If both service files are lost, start-up still fails where the container scans the shaded jar
 * for beans. Where it does not, none of Holdfast's code runs, so nothing can warn.
 */
public final class ExtensionCheck {
  private static final String FILE = "META-INF/services/jakarta.enterprise.inject.spi.Extension";
  private static final String MISSING =
      "Holdfast's CDI extension did not load, so @Locked would not lock. The file "
          + FILE
          + " must list "
          + HoldfastExtension.class.getName()
          + ". In a shaded jar, merge the service files: use ServicesResourceTransformer with"
          + " Maven, or mergeServiceFiles() with Gradle";

  /** An application may also add the extension by hand. */
  private static volatile boolean created;

  private ExtensionCheck() {}

  static void extensionCreated() {
    created = true;
  }

  /** Quarkus has no use for a portable extension. */
  static void run() {
    if (!created && !Apis.present("io.quarkus.arc.Arc") && !isListed()) {
      throw new DeploymentException(MISSING);
    }
  }

  private static boolean isListed() {
    try {
      for (URL file : Collections.list(ExtensionCheck.class.getClassLoader().getResources(FILE))) {
        URLConnection connection = file.openConnection();
        // A cached connection would keep the jar open after the application has gone.
        connection.setUseCaches(false);
        try (InputStream in = connection.getInputStream()) {
          if (new String(in.readAllBytes(), UTF_8).contains(HoldfastExtension.class.getName())) {
            return true;
          }
        }
      }
      return false;
    } catch (IOException e) {
      throw new DeploymentException("Cannot read " + FILE, e);
    }
  }

  /**
   * For a shaded jar that has lost both files and is scanned for beans. This stands in for the
   * extension's bean, and fails as soon as it is needed: at start-up, by {@link Lifecycle}. The
   * extension vetoes it.
   */
  @Dependent
  public static class Scanned {
    @Produces
    public LockRuntime runtime() {
      throw new DeploymentException(MISSING);
    }
  }
}
