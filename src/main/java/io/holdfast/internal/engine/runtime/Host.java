package io.holdfast.internal.engine.runtime;

import io.holdfast.LockLost;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a manager takes from the runtime around it.
 *
 * @param threads makes the threads for renewal and for users' callbacks, when first needed
 * @param watchdog runs renewal, with a thread of our own standing by; it is not ours to shut down
 * @param onLost hears of every lost lock, on a callback thread
 * @param clientConfig the application's {@code JedisClientConfig}, which only the store looks into
 * @param container null in plain Java
 */
public record Host(
    ThreadFactory threads,
    @Nullable ScheduledExecutorService watchdog,
    Consumer<LockLost> onLost,
    Observer observer,
    @Nullable Object clientConfig,
    @Nullable Container container) {

  /** For a manager that no container keeps. */
  public Host(
      ThreadFactory threads,
      @Nullable ScheduledExecutorService watchdog,
      Consumer<LockLost> onLost,
      Observer observer,
      @Nullable Object clientConfig) {
    this(threads, watchdog, onLost, observer, clientConfig, null);
  }

  /** Plain Java, with daemon threads. */
  public static Host plain() {
    return new Host(Host::daemon, null, lost -> {}, Observer.NONE, null);
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(null, task, "holdfast", 0, false);
    thread.setDaemon(true);
    return thread;
  }
}
