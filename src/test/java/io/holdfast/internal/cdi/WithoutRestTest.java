package io.holdfast.internal.cdi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockManager;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

/** A container that scans our classes, as in a shaded jar, and cannot load the exception mapper. */
class WithoutRestTest {
  public static class Scanned implements Callable<Integer> {
    @Override
    public Integer call() {
      App app = new App(PackagingTest.Counter.class);
      app.weld.addPackage(false, LockManager.class);
      try (App started = app.start()) {
        return started.get(PackagingTest.Counter.class).entries();
      }
    }
  }

  @Test
  void startsAndLocks() throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!new File(entry).getName().startsWith("jakarta.ws.rs-api")) {
        path.add(new File(entry).toURI().toURL());
      }
    }
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    try (URLClassLoader bare =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      assertThatThrownBy(() -> bare.loadClass("io.holdfast.LockExceptionMapper"))
          .isInstanceOf(NoClassDefFoundError.class);
      thread.setContextClassLoader(bare);
      Object scenario = bare.loadClass(Scanned.class.getName()).getConstructor().newInstance();

      assertThat(((Callable<?>) scenario).call()).isEqualTo(1);
    } finally {
      thread.setContextClassLoader(before);
    }
  }
}
