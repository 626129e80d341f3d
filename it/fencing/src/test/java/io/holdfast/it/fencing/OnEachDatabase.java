package io.holdfast.it.fencing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.LockLost;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;

/**
 * Runs a class's tests on each database and isolation level that it lists, with new tables for each
 * test.
 *
 * <p>Every manager here has a {@code memory:} store of its own. So one name can have several
 * holders at once, as after Redis has lost its data, and a later one has a greater token.
 */
@ParameterizedClass(name = "{0} at {1}")
abstract class OnEachDatabase {
  final Database database;
  final Isolation isolation;
  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();

  OnEachDatabase(Database database, Isolation isolation) {
    this.database = database;
    this.isolation = isolation;
  }

  static Stream<Arguments> everyPair() {
    return pairs(
        (database, isolation) ->
            database != Database.MARIADB_WITH_SNAPSHOTS || isolation == Isolation.REPEATABLE_READ);
  }

  /**
   * HSQLDB does not wait at REPEATABLE READ, but reports a serialization failure at once. Snapshot
   * isolation matters only to a transaction that has read before it fences.
   */
  static Stream<Arguments> pairsThatWait() {
    return pairs(
        (database, isolation) ->
            database != Database.MARIADB_WITH_SNAPSHOTS
                && (database != Database.HSQLDB || isolation == Isolation.READ_COMMITTED));
  }

  static Stream<Arguments> pairs(BiPredicate<Database, Isolation> chosen) {
    return Arrays.stream(Database.values())
        .flatMap(
            on ->
                Arrays.stream(Isolation.values())
                    .filter(at -> chosen.test(on, at))
                    .map(at -> Arguments.of(on, at)));
  }

  @BeforeEach
  final void makeTables() throws SQLException {
    database.reset();
  }

  @AfterEach
  final void closeWhatWasOpened() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }

  final <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  /** Makes a manager, with settings such as {@code "wait=1s"}. */
  final LockManager manager(String... settings) {
    Map<String, String> all = new HashMap<>();
    all.put("holdfast.url", "memory:");
    all.put("holdfast.wait", "30s");
    all.put("holdfast.shutdown.grace", "0");
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      all.put("holdfast." + parts[0], parts[1]);
    }
    return closeLater(LockManager.create(all));
  }

  /** Becomes the latest holder of the names, while the earlier ones still have valid holds. */
  final LockHandle hold(String... names) throws InterruptedException {
    return hold(manager(), names);
  }

  final LockHandle hold(LockManager manager, String... names) throws InterruptedException {
    LockHandle hold =
        (names.length == 1 ? manager.getLock(names[0]) : manager.getMultiLock(names))
            .acquire(Duration.ofSeconds(30));
    closeLater(() -> release(hold));
    return hold;
  }

  private static void release(LockHandle hold) {
    try {
      hold.close();
    } catch (LockLostException expected) {
      // A hold that the fence has refused is lost.
    }
  }

  /** Opens a connection whose first statement begins a transaction. */
  final Connection transaction() throws SQLException {
    Connection connection = closeLater(database.connect());
    connection.setTransactionIsolation(isolation.level);
    connection.setAutoCommit(false);
    return connection;
  }

  /** Returns an open transaction that the hold has fenced. */
  final Connection fenced(Hold hold) throws SQLException {
    Connection connection = transaction();
    hold.fence(connection);
    return connection;
  }

  /** Starts to fence on another thread, and returns once the database has made that wait. */
  final Future<Connection> waitingToFence(Hold hold) throws SQLException {
    return waitingToFence(hold, transaction());
  }

  final Future<Connection> waitingToFence(Hold hold, Connection connection) throws SQLException {
    return waiting(
        () -> {
          hold.fence(connection);
          return connection;
        });
  }

  /** Starts work on another thread, and returns once it waits for a row. */
  final <T> Future<T> waiting(Callable<T> work) throws SQLException {
    long before = database.waiters();
    Future<T> result = inBackground(work);
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(30))
        .until(() -> result.isDone() || database.waiters() > before);
    assertThat(result).as("work that should wait for a row").isNotDone();
    return result;
  }

  static <T> Future<T> inBackground(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  /** Returns what the work returned, or throws what it threw. */
  static <T> T outcome(Future<T> work) throws Exception {
    try {
      return work.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Exception cause ? cause : e;
    }
  }

  /** The id of a row as the manual defines it, for the prefix and name together. */
  static String id(String key) throws Exception {
    byte[] hash = MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8));
    return "%064x".formatted(new BigInteger(1, hash));
  }

  /** The committed token of a name under the default prefix. */
  final long recorded(String name) throws Exception {
    return database.number(
        "SELECT token FROM holdfast_fence WHERE id = '" + id("holdfast:" + name) + "'");
  }

  static void assertLost(String name, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            LockLostException.class,
            lost -> {
              assertThat(lost.reason()).isEqualTo(LockLost.Reason.REMOVED);
              assertThat(lost.lockName()).isEqualTo(name);
            });
  }

  static void assertSerializationFailure(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            SQLException.class,
            e -> assertThat(Sql.isSerializationFailure(e)).as("%s", e).isTrue());
  }
}
