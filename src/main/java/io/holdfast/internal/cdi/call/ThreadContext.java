package io.holdfast.internal.cdi.call;

import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A thread's Vert.x, server and request contexts and its class loader, for work that resumes later.
 */
final class ThreadContext {
  private final Executor vertx = Vertx.currentContext();
  private final Executor server;
  private final Executor request;
  private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

  ThreadContext(Calls calls) {
    this.server = calls.serverContext.current();
    this.request = RequestScope.current(calls.beans);
  }

  /**
   * Runs the task in these contexts. Any step into or out of them can fail.
   *
   * @param notStarted told of a failure that kept the task from running
   * @param afterStart told of a failure once the task has begun
   */
  void resume(Runnable task, Consumer<Throwable> notStarted, Consumer<Throwable> afterStart) {
    try {
      vertx.execute(() -> inRequest(task, notStarted, afterStart));
    } catch (RuntimeException | Error e) {
      notStarted.accept(e);
    }
  }

  private void inRequest(
      Runnable task, Consumer<Throwable> notStarted, Consumer<Throwable> afterStart) {
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    boolean[] started = {false};
    try {
      thread.setContextClassLoader(loader);
      Runnable noted =
          () -> {
            started[0] = true;
            task.run();
          };
      server.execute(() -> request.execute(noted));
    } catch (RuntimeException | Error e) {
      (started[0] ? afterStart : notStarted).accept(e);
    } finally {
      thread.setContextClassLoader(own);
    }
  }

  /** Runs a completion in the Vert.x context, for as long as that is open. */
  void deliver(Runnable completion) {
    try {
      vertx.execute(completion);
    } catch (RuntimeException closed) {
      completion.run();
    }
  }
}
