package io.holdfast.internal.cdi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jboss.weld.environment.se.Weld;
import org.junit.jupiter.api.Test;

/** The ways in which the extension gets into a container. */
class PackagingTest {
  private static final Pattern OPTIONAL =
      Pattern.compile(
          "jakarta\\.(transaction|ejb)-api|narayana|mutiny|microprofile-health|opentelemetry|micrometer|jspecify|infinispan");

  @ApplicationScoped
  static class Counter {
    @Inject LockManager locks;

    @Locked("counted")
    public int entries() {
      return locks.getLock("counted").getHoldCount();
    }

    @Locked("counted")
    public CompletableFuture<List<String>> later() {
      return CompletableFuture.completedFuture(locks.currentHold().names());
    }
  }

  /** Loaded apart from the test, on a class path with none of the optional APIs. */
  public static class Discovered implements Callable<String> {
    @Override
    public String call() {
      try (App app = new App(new Weld("discovered").skipShutdownHook(), Counter.class).start()) {
        return app.get(Counter.class).entries() + " " + app.get(Counter.class).later().join();
      }
    }
  }

  @Test
  void discoveryFindsTheExtensionAndNeedsNoOptionalApi() throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!OPTIONAL.matcher(new File(entry).getName()).find()) {
        path.add(new File(entry).toURI().toURL());
      }
    }
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    try (URLClassLoader bare =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      assertThat(bare.getResource("jakarta/transaction/Status.class")).isNull();
      thread.setContextClassLoader(bare);
      Object scenario = bare.loadClass(Discovered.class.getName()).getConstructor().newInstance();
      assertThat(((Callable<?>) scenario).call()).isEqualTo("1 [counted]");
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  @Test
  void interceptsOnceWhenItsClassesAreScannedToo() {
    App app =
        new App(
            Counter.class,
            LastHook.class,
            LeaderHooks.class,
            ReadinessProducer.class,
            NamedManagerProducer.class,
            ExtensionCheck.Scanned.class);
    Beans.ALWAYS.forEach(app.weld::addBeanClass);
    try (App started = app.start()) {
      assertThat(started.get(Counter.class).entries()).isEqualTo(1);
    }
  }

  @Test
  void interceptsOnceWhenAddedByHandAndDiscovered() {
    App app = new App(Counter.class);
    app.weld.enableDiscovery();
    try (App started = app.start()) {
      assertThat(started.get(Counter.class).entries()).isEqualTo(1);
    }
  }

  @Test
  void theManagersBeanWithoutTheExtensionFailsRatherThanRunUnlocked() {
    Weld bare = new Weld("without").disableDiscovery().skipShutdownHook();
    assertThatThrownBy(new App(bare, Counter.class, LockProducers.class)::start)
        .hasMessageContaining("LockRuntime");
  }
}
