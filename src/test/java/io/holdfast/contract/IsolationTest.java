package io.holdfast.contract;

import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** What a manager needs from its JVM, and what it leaves there. */
@LockTests
@Isolated
class IsolationTest {
  @Across(kinds = PLAIN)
  void aWaitingFutureOccupiesNoThreadAndNoneOutlivesTheManager(Rig rig) throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    LockHandle holder = rig.rival().acquire(LONG);
    DistributedLock read = READ.of(rig.here(), rig.name());
    var waiting = Stream.generate(() -> read.acquireAsync(LONG)).limit(200).toList();
    rig.awaitWaiters(200);

    assertThat(threadsSince(before)).hasSizeLessThan(100);
    waiting.forEach(future -> future.cancel(false));
    holder.close();
    rig.here().close();
    rig.there().close();

    assertThat(threadsSince(before)).isEmpty();
  }

  @Test
  @Tag("pubsub")
  void noConnectionOutlivesTheManager(Rig rig) throws Exception {
    Relay relay = rig.relayHere();
    LockHandle holder = rig.rival().acquire(LONG);
    CompletableFuture<LockHandle> waiting = rig.lock().acquireAsync(LONG);
    eventually().until(() -> relay.subscribers() > 0);
    holder.close();
    resultOf(waiting).close();

    rig.here().close();

    eventually().until(() -> relay.connections() == 0);
  }

  /** This thread lives on, as a server's threads do after an application is undeployed. */
  @Test
  void runsWithoutJakartaAndThenLetsItsClassLoaderGo(Rig rig) throws Exception {
    WeakReference<ClassLoader> loader = useInLoaderOfItsOwn(rig.settings());

    eventually()
        .until(
            () -> {
              System.gc();
              return loader.get() == null;
            });
  }

  private static WeakReference<ClassLoader> useInLoaderOfItsOwn(Map<String, String> settings)
      throws Exception {
    List<URL> path = new ArrayList<>();
    for (Class<?> type : List.of(LockManager.class, Application.class)) {
      path.add(type.getProtectionDomain().getCodeSource().getLocation());
    }
    try (URLClassLoader loader = new URLClassLoader(path.toArray(URL[]::new), new OnlyJedis())) {
      loader
          .loadClass(Application.class.getName())
          .getMethod("run", Map.class)
          .invoke(null, settings);
      return new WeakReference<>(loader);
    }
  }

  /** The JDK starts threads of its own for virtual threads, and keeps them. */
  private static List<String> threadsSince(Set<Thread> before) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !before.contains(thread))
        .map(Thread::getName)
        .filter(name -> !name.matches("ForkJoinPool.*|.*Poller.*|VirtualThread.*"))
        .toList();
  }

  /** Offers the JDK, and Jedis with what it brings. */
  private static final class OnlyJedis extends ClassLoader {
    OnlyJedis() {
      super(ClassLoader.getPlatformClassLoader());
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      if (!name.matches("(redis\\.clients|org\\.apache\\.commons\\.pool2|org\\.slf4j)\\..*")) {
        throw new ClassNotFoundException(name);
      }
      return Class.forName(name, false, IsolationTest.class.getClassLoader());
    }
  }

  /** A plain Java program that waits, is refused, and holds. */
  public static final class Application {
    private Application() {}

    public static void run(Map<String, String> settings) throws Exception {
      try (LockManager one = LockManager.create(settings);
          LockManager other = LockManager.create(settings)) {
        one.getLock("a").lock();
        if (other.getLock("a").tryLock(50, MILLISECONDS)) {
          throw new AssertionError("Both hold the lock");
        }
        CompletableFuture<LockHandle> waiting =
            other.getMultiLock("a", "b").acquireAsync(ofSeconds(20));
        one.getLock("a").unlock();
        waiting.get().close();
      }
    }
  }
}
