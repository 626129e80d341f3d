package io.holdfast.testing;

import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.ResourceLocksProvider;
import org.junit.jupiter.api.parallel.Resources;

/** Where tests call the library from. {@code -Dtests.callers} chooses one for the whole run. */
enum CallerKind {
  /** A new platform thread for each caller. */
  PLATFORM,
  /** The three workers that the common fork-join pool has on four processors. */
  COMMON_POOL,
  /** The elements of a parallel stream, on those workers and on the thread that began it. */
  PARALLEL_STREAM,
  /** The reused threads of a small executor. */
  FIXED_POOL,
  /** A new virtual thread for each caller. */
  VIRTUAL,
  /** Continuations of the library's futures, on the threads that complete them. */
  CONTINUATION;

  static final CallerKind CHOSEN = named(System.getProperty("tests.callers", "platform"));

  /**
   * Whether tests must run one at a time. Threads of these kinds cannot join a test's thread group,
   * so nothing else would tell which test a manager's thread or a warning belongs to.
   */
  boolean runsAlone() {
    return this == COMMON_POOL || this == PARALLEL_STREAM || this == VIRTUAL;
  }

  boolean includesCurrentThread() {
    Thread thread = Thread.currentThread();
    return switch (this) {
      case PLATFORM -> thread.getThreadGroup() instanceof TestThreads;
      case COMMON_POOL -> ForkJoinPool.commonPool().equals(ForkJoinTask.getPool());
      case PARALLEL_STREAM -> isCalledFrom("java.util.stream.ForEachOps$ForEachTask");
      case FIXED_POOL -> isCalledFrom("java.util.concurrent.ThreadPoolExecutor");
      case VIRTUAL -> thread.getClass().getName().equals("java.lang.VirtualThread");
      case CONTINUATION -> isCalledFrom(CompletableFuture.class.getName()) && isCalledFromLibrary();
    };
  }

  static boolean isCalledFromLibrary() {
    return isCalledFrom("io.holdfast.internal.");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static boolean isCalledFrom(String classPrefix) {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().startsWith(classPrefix)));
  }

  private static CallerKind named(String name) {
    return Stream.of(values())
        .filter(kind -> kind.toString().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "tests.callers is '" + name + "', not one of " + Arrays.toString(values())));
  }

  /** Isolates a test class if the chosen kind {@link #runsAlone}. */
  static final class Isolation implements ResourceLocksProvider {
    @Override
    public Set<Lock> provideForClass(Class<?> testClass) {
      return CHOSEN.runsAlone() ? Set.of(new Lock(Resources.GLOBAL)) : Set.of();
    }
  }
}
