package io.holdfast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.internal.engine.runtime.Observer;
import io.holdfast.internal.observe.Observers;
import io.holdfast.testing.ChildJvm;
import io.holdfast.testing.RedisServer;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The library on a class path that has Jedis and what it brings, and nothing else. */
class PlainJavaTest {
  private static final Pattern JEDIS_JARS =
      Pattern.compile("(jedis|gson|commons-pool2|json|slf4j-api|redis-authx-core)-\\d.*\\.jar");

  @Test
  void locksWithNoJakartaMicroProfileOrTelemetryJar() throws Exception {
    try (RedisServer redis = RedisServer.start();
        URLClassLoader bare =
            new URLClassLoader(classPath(), ClassLoader.getPlatformClassLoader())) {
      assertThatThrownBy(() -> bare.loadClass("jakarta.ejb.ApplicationException"))
          .isInstanceOf(ClassNotFoundException.class);

      for (String url : List.of("memory:", redis.url())) {
        Callable<?> program =
            (Callable<?>)
                bare.loadClass(Program.class.getName())
                    .getConstructor(String.class)
                    .newInstance(url);

        assertThat(program.call()).isEqualTo(List.of("unobserved", "busy: plain", "free"));
      }
    }
  }

  /** A runtime made by jlink may lack the module that only fencing needs. */
  @Test
  void locksWithoutTheSqlModule() throws Exception {
    List<String> options = List.of("--limit-modules", "java.base,java.logging");
    try (RedisServer redis = RedisServer.start();
        ChildJvm jvm = ChildJvm.start(options, WithoutSql.class, redis.url())) {
      assertThat(jvm.readLine()).isEqualTo("java.sql: false, locked: [a, b]");
    }
  }

  public static final class WithoutSql {
    private WithoutSql() {}

    public static void main(String[] args) throws InterruptedException {
      try (LockManager locks = LockManager.create(args[0]);
          LockHandle hold = locks.getMultiLock("a", "b").acquire(Duration.ofSeconds(30))) {
        boolean sql = ModuleLayer.boot().findModule("java.sql").isPresent();
        System.out.println("java.sql: " + sql + ", locked: " + hold.names());
      }
    }
  }

  private static URL[] classPath() throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      File file = Path.of(entry).toFile();
      if (file.isDirectory() || JEDIS_JARS.matcher(file.getName()).matches()) {
        urls.add(file.toURI().toURL());
      }
    }
    return urls.toArray(URL[]::new);
  }

  /** Runs in the bare class loader, so it can use no test library. */
  public record Program(String url) implements Callable<List<String>> {
    @Override
    public List<String> call() throws InterruptedException {
      List<String> seen = new ArrayList<>();
      if (Observers.create(type -> Optional.empty()).equals(Observer.NONE)) {
        seen.add("unobserved");
      }
      try (LockManager locks = LockManager.create(url)) {
        DistributedLock lock = locks.getLock("plain");
        try (LockHandle held = lock.acquire(Duration.ofSeconds(30))) {
          held.ensureValid();
          lock.acquire(Duration.ZERO).close();
        } catch (LockBusyException e) {
          seen.add("busy: " + e.lockName());
        }
        seen.add(lock.isLocked() ? "locked" : "free");
      }
      return seen;
    }
  }
}
