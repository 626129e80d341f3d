package io.holdfast.it.released;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockManager;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/**
 * The calls that the release lacks. They go by reflection, because these programs are compiled
 * against the release, and so they work only on a new node.
 */
final class NewerApi {
  private final LockManager locks;
  private final Map<String, AutoCloseable> elections = new ConcurrentHashMap<>();

  NewerApi(LockManager locks) {
    this.locks = locks;
  }

  static DistributedLock withRenewedLease(DistributedLock lock, Duration lease) throws Exception {
    return (DistributedLock)
        DistributedLock.class.getMethod("withRenewedLease", Duration.class).invoke(lock, lease);
  }

  static DistributedLock withHoldAtLeast(DistributedLock lock, Duration time) throws Exception {
    return (DistributedLock)
        DistributedLock.class.getMethod("withHoldAtLeast", Duration.class).invoke(lock, time);
  }

  static void extend(Hold hold, Duration lease) throws Exception {
    Hold.class.getMethod("extend", Duration.class).invoke(hold, lease);
  }

  /** Returns the reservation's key, or an empty string if the lock is busy. */
  static String reserve(DistributedLock lock, String owner, Duration lease) throws Exception {
    Optional<?> made = reservation("tryReserve", lock, owner, lease);
    return made.isEmpty() ? "" : (String) type("Reservation").getMethod("key").invoke(made.get());
  }

  static boolean extendReservation(DistributedLock lock, String key, Duration lease)
      throws Exception {
    return reservation("extendReservation", lock, key, lease).isPresent();
  }

  static boolean cancelReservation(DistributedLock lock, String key) throws Exception {
    return (Boolean)
        DistributedLock.class.getMethod("cancelReservation", String.class).invoke(lock, key);
  }

  /** Stands for election, with a task that waits until it is interrupted. */
  void lead(String name) throws Exception {
    Class<?> taskType = type("Leadership$Task");
    var await =
        MethodHandles.lookup()
            .bind(new CountDownLatch(1), "await", MethodType.methodType(void.class));
    Object task =
        MethodHandleProxies.asInterfaceInstance(
            taskType, MethodHandles.dropArguments(await, 0, Hold.class));
    Object election =
        LockManager.class.getMethod("lead", String.class, taskType).invoke(locks, name, task);
    elections.put(name, (AutoCloseable) election);
  }

  boolean isLeader(String name) throws Exception {
    return (Boolean) type("Leadership").getMethod("isLeader").invoke(elections.get(name));
  }

  void stepDown(String name) throws Exception {
    elections.remove(name).close();
  }

  private static Optional<?> reservation(
      String method, DistributedLock lock, String text, Duration lease) throws Exception {
    return (Optional<?>)
        DistributedLock.class
            .getMethod(method, String.class, Duration.class)
            .invoke(lock, text, lease);
  }

  private static Class<?> type(String name) throws ClassNotFoundException {
    return Class.forName("io.holdfast." + name);
  }
}
