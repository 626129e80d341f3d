package io.holdfast.internal.concurrent;

import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for {@code CompletableFuture.join} and {@code get}, which the build bans. On a
 * fork-join worker those run the pool's other tasks while they wait, and such a task would re-enter
 * every lock that the thread holds. All methods throw a failure as a {@link CompletionException}.
 */
public final class Futures {
  private Futures() {}

  /** Waits through interrupts, and keeps the interrupt flag. */
  public static <T extends @Nullable Object> T await(CompletableFuture<T> future) {
    if (!future.isDone()) {
      signalOf(future).acquireUninterruptibly();
    }
    return resultOf(future);
  }

  public static <T extends @Nullable Object> T awaitInterruptibly(CompletableFuture<T> future)
      throws InterruptedException {
    if (!future.isDone()) {
      signalOf(future).acquire();
    }
    return resultOf(future);
  }

  /** The result of a future that is known to be done. */
  public static <T extends @Nullable Object> T resultOf(CompletableFuture<T> future) {
    if (!future.isDone()) {
      throw new IllegalStateException("The future is not done");
    }
    return future.getNow(null);
  }

  /** The cause of a future that is known to have failed. */
  public static Throwable failureOf(CompletableFuture<?> future) {
    return causeOf(resultOf(future.handle((result, failure) -> failure)));
  }

  /**
   * Runs the action when the future is done. What the action throws is logged, where a bare {@code
   * whenComplete} would hide it in a future that nobody reads.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The action's failure is handled here.
  public static <T extends @Nullable Object> void whenDone(
      CompletionStage<T> future, BiConsumer<? super T, @Nullable Throwable> action) {
    future.handle(
        (result, failure) -> {
          runLogged(() -> action.accept(result, failure));
          return null;
        });
  }

  /** Starts an operation. If that throws, as for want of a thread, the future fails instead. */
  public static <T> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> operation) {
    try {
      return operation.get();
    } catch (RuntimeException | Error e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Marks a future whose outcome is of no use, such as a loss that has been reported already. */
  public static void forget(CompletionStage<?> unused) {}

  /** For a future that nobody waits for, and that only a bug can fail. */
  public static void logFailure(CompletionStage<?> future) {
    whenDone(
        future,
        (result, failure) -> {
          if (failure != null) {
            throw new CompletionException(failure);
          }
        });
  }

  /**
   * Runs our own code on a thread that has other work to go on with, should that code throw. It
   * logs here and now, since the failure may be that no thread can be started.
   */
  public static void runLogged(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      System.getLogger(Futures.class.getName()).log(Level.ERROR, "Holdfast has a bug", e);
    }
  }

  /** The exception that a future failed with, without the wrapper of its dependent stages. */
  public static Throwable causeOf(Throwable thrown) {
    return thrown instanceof CompletionException && thrown.getCause() != null
        ? thrown.getCause()
        : thrown;
  }

  /** A future to give to users, on which their own {@code join} runs no other task either. */
  public static <T extends @Nullable Object> CompletableFuture<T> safeToJoin() {
    return new SafeToJoin<>();
  }

  private static Semaphore signalOf(CompletableFuture<?> future) {
    Semaphore done = new Semaphore(0);
    whenDone(future, (result, failure) -> done.release());
    return done;
  }

  /** {@code join} helps only a default executor that it can see to be a fork-join pool. */
  private static final class SafeToJoin<T extends @Nullable Object> extends CompletableFuture<T> {
    @Override
    @SuppressWarnings("UnnecessaryMethodReference") // It hides the executor's class.
    public Executor defaultExecutor() {
      return super.defaultExecutor()::execute;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
      return new SafeToJoin<>();
    }
  }
}
