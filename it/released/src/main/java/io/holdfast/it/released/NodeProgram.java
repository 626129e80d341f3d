package io.holdfast.it.released;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockManager;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * A user's program, compiled against a release and run on either version. Its arguments are
 * settings, as {@code key=value}.
 *
 * <p>It reads lines of {@code <id> <thread> <command> <argument>...}, runs each on the thread of
 * that name, and prints {@code <id> ok <result>} or {@code <id> failed <exception>}.
 */
public final class NodeProgram {
  private static final Duration WAIT = Duration.ofMinutes(5);

  private final LockManager locks;

  /** The handle that each thread name stands for. */
  private final Map<String, LockHandle> handles = new ConcurrentHashMap<>();

  private final NewerApi newer;

  private NodeProgram(LockManager locks) {
    this.locks = locks;
    this.newer = new NewerApi(locks);
  }

  public static void main(String[] arguments) throws IOException {
    NodeProgram node = new NodeProgram(LockManager.create(settings(arguments)));
    Map<String, ExecutorService> threads = new HashMap<>();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ", -1);
      threads
          .computeIfAbsent(
              words[1], name -> Executors.newSingleThreadExecutor(task -> new Thread(task, name)))
          .execute(() -> System.out.println(words[0] + " " + node.answer(words)));
    }
  }

  static Map<String, String> settings(String[] arguments) {
    Map<String, String> settings = new HashMap<>();
    for (String argument : arguments) {
      String[] parts = argument.split("=", 2);
      settings.put(parts[0], parts[1]);
    }
    return settings;
  }

  private String answer(String[] words) {
    try {
      return "ok " + run(words[1], words[2], words);
    } catch (Exception | LinkageError e) {
      Throwable failure = e instanceof InvocationTargetException ? e.getCause() : e;
      return "failed " + String.valueOf(failure).replace('\n', ' ');
    }
  }

  private Object run(String thread, String command, String[] words) throws Exception {
    return switch (command) {
      case "jar" ->
          Path.of(locks.getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
      case "lock" -> {
        DistributedLock lock = lock(words[3]);
        lock.lock();
        yield tokens(lock.currentHold());
      }
      case "tryLock" -> lock(words[3]).tryLock();
      case "unlock" -> {
        lock(words[3]).unlock();
        yield "";
      }
      case "acquireAsync" -> {
        LockHandle handle = lock(words[3]).acquireAsync(WAIT).get();
        handles.put(thread, handle);
        yield tokens(handle);
      }
      case "closeAsync" -> {
        handles.remove(thread).closeAsync().toCompletableFuture().get();
        yield "";
      }
      case "acquireMany" -> {
        DistributedLock lock = lock(words[3]);
        for (int i = Integer.parseInt(words[4]); i > 0; i--) {
          handles.put(thread + i, lock.acquire(WAIT));
        }
        yield "";
      }
      case "awaitLoss" -> {
        CompletableFuture<String> lost = new CompletableFuture<>();
        handles.get(thread).onLost(() -> lost.complete(""));
        yield lost.get();
      }
      case "holders" -> holders(lock(words[3]).info());
      case "remaining" -> lock(words[3]).info().holders().get(0).remaining().toMillis();
      case "waiters" -> lock(words[3]).info().waiters();
      case "list" ->
          locks.list(words[3], 100).stream()
              .map(info -> info.name() + "=" + holders(info))
              .sorted()
              .collect(joining(" "));
      case "forceUnlock" -> lock(words[3]).forceUnlock();
      case "close" -> {
        locks.close();
        yield "";
      }
      case "extend" -> {
        NewerApi.extend(handles.get(thread), millis(words[3]));
        yield "";
      }
      case "reserve" -> NewerApi.reserve(lock(words[3]), words[4], millis(words[5]));
      case "extendReservation" ->
          NewerApi.extendReservation(lock(words[3]), words[4], millis(words[5]));
      case "cancelReservation" -> NewerApi.cancelReservation(lock(words[3]), words[4]);
      case "lead" -> {
        newer.lead(words[3]);
        yield "";
      }
      case "isLeader" -> newer.isLeader(words[3]);
      case "stepDown" -> {
        newer.stepDown(words[3]);
        yield "";
      }
      default -> throw new IllegalArgumentException("There is no command " + command);
    };
  }

  /**
   * The lock written as {@code plain:a}, {@code fair:a}, {@code read:a}, {@code write:a}, {@code
   * multi:a,b} or, with three permits, {@code semaphore:a:3}. A suffix gives a time in
   * milliseconds: {@code @500} is a fixed lease, {@code ~500} a renewed one, and {@code +500} a
   * minimum hold.
   */
  private DistributedLock lock(String text) throws Exception {
    String[] term = text.split("[@~+]", -1);
    String[] parts = term[0].split(":", -1);
    String name = parts[1];
    DistributedLock lock =
        switch (parts[0]) {
          case "plain" -> locks.getLock(name);
          case "fair" -> locks.getFairLock(name);
          case "read" -> locks.getReadWriteLock(name).readLock();
          case "write" -> locks.getReadWriteLock(name).writeLock();
          case "multi" -> locks.getMultiLock(name.split(",", -1));
          case "semaphore" -> locks.getSemaphore(name, Integer.parseInt(parts[2]));
          default -> throw new IllegalArgumentException("There is no lock " + text);
        };
    if (term.length == 1) {
      return lock;
    }
    Duration time = millis(term[1]);
    return switch (text.charAt(term[0].length())) {
      case '~' -> NewerApi.withRenewedLease(lock, time);
      case '+' -> NewerApi.withHoldAtLeast(lock, time);
      default -> lock.withLease(time);
    };
  }

  private static Duration millis(String text) {
    return Duration.ofMillis(Long.parseLong(text));
  }

  private static String tokens(Hold hold) {
    return hold.names().stream().map(name -> name + "=" + hold.token(name)).collect(joining(" "));
  }

  private static String holders(LockInfo info) {
    Stream<String> holders =
        info.holders().stream()
            .map(h -> h.node() + "/" + h.thread() + (h.exclusive() ? "/exclusive" : "/shared"));
    return holders.sorted().collect(joining(","));
  }
}
