package com.example.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import redis.clients.jedis.Jedis;

/**
 * Two servers with their Redis and PostgreSQL. Server {@code a} runs Holdfast as it comes. Server
 * {@code b} names a watchdog executor, reports readiness and exports to the collector.
 */
public final class Fleet {
  public static final Duration LEASE = Duration.ofSeconds(3);

  public final RedisServer redis = RedisServer.start();

  /** The Redis of the servers' manager "jobs". */
  public final RedisServer jobsRedis = RedisServer.start("--requirepass", "jobs");

  public final Postgres database = new Postgres();
  public final Collector collector = new Collector();

  /** The test's own manager, to compete with the servers and to watch them. */
  public final LockManager locks = LockManager.create(redis.url());

  /** The same on the Redis for jobs. */
  public final LockManager jobLocks = LockManager.create("redis://:jobs@" + jobsRedis.address());

  public final Server a;
  public final Server b;

  private final Path stage;
  private final Thread onExit = new Thread(this::stopProcesses);
  private int names;

  /** Makes a runtime's server in a directory of its own. */
  public interface ServerFactory {
    Server create(Path directory) throws Exception;
  }

  public Fleet(String name, ServerFactory factory) throws Exception {
    Path directory = Path.of("target", "servers", name).toAbsolutePath();
    Commands.delete(directory);
    stage = Files.createDirectories(directory.resolve("stage"));
    a = factory.create(directory.resolve("a"));
    b = factory.create(directory.resolve("b"));
    Runtime.getRuntime().addShutdownHook(onExit);
  }

  public void start() throws Exception {
    database.start();
    Map<String, String> observed = settings("b");
    observed.put("holdfast.watchdog.executor", b.watchdogExecutor());
    observed.put("holdfast.health.readiness", "true");
    observed.put("otel.sdk.disabled", "false");
    ExecutorService starter = Executors.newSingleThreadExecutor();
    try {
      Future<?> second = starter.submit(starting(b, observed));
      starting(a, settings("a")).call();
      second.get();
    } finally {
      starter.shutdownNow();
    }
  }

  /** Starts only server {@code a}. */
  public void startOne() throws Exception {
    database.start();
    a.start(settings("a"));
  }

  /** Starts server {@code a} again, once its process has ended. */
  public void restartA() throws Exception {
    a.awaitExit();
    a.clearDirectory();
    a.start(settings("a"));
  }

  private static Callable<Void> starting(Server server, Map<String, String> settings) {
    return () -> {
      server.start(settings);
      return null;
    };
  }

  private Map<String, String> settings(String node) {
    // Each server is a Redis user of its own, so that its connections can be told apart.
    addUser(redis, node);
    addUser(jobsRedis, "jobs-" + node);
    Map<String, String> settings = new HashMap<>();
    settings.put("holdfast.url", redis.url());
    settings.put("holdfast.username", node);
    settings.put("holdfast.password", node);
    settings.put("holdfast.node", node);
    settings.put("holdfast.lease", LEASE.toString());
    settings.put("holdfast.wait", "60s");
    settings.put("com.example.orders.Orders/restock/Locked/waitTime", "300ms");
    settings.put("orders.db.url", database.url() + "?ApplicationName=" + node);
    settings.put("orders.db.password", "unchecked");
    settings.put("probes.directory", stage.toString());
    settings.put("probes.jobs.url", jobsRedis.url());
    settings.put("probes.archive.url", database.url() + "?currentSchema=archive");
    settings.putAll(collector.settings());
    settings.put("otel.sdk.disabled", "true");
    return settings;
  }

  private static void addUser(RedisServer server, String user) {
    try (Jedis jedis = server.admin()) {
      jedis.aclSetUser(user, "on", ">" + user, "allkeys", "allchannels", "allcommands");
    }
  }

  /** Returns how many connections a server's default manager has. */
  public long connectionsOf(String node) {
    return connections(redis, node);
  }

  /** Returns how many connections a server's manager "jobs" has. */
  public long jobConnectionsOf(String node) {
    return connections(jobsRedis, "jobs-" + node);
  }

  private static long connections(RedisServer server, String user) {
    try (Jedis jedis = server.admin()) {
      return jedis.clientList().lines().filter(c -> c.contains(" user=" + user + " ")).count();
    }
  }

  /** Fails unless all of Holdfast's threads and connections on server {@code a} come to an end. */
  public void assertNothingLeftOnA() {
    await("threads and connections to end")
        .untilAsserted(
            () -> {
              assertThat(a.threads()).noneMatch(name -> name.startsWith("holdfast"));
              assertThat(connectionsOf("a")).isZero();
              assertThat(jobConnectionsOf("a")).isZero();
            });
  }

  /** Returns an unused name, which is that of a lock and of a counter at zero. */
  public String newCounter() throws SQLException {
    String name = "counter-" + ++names;
    database.execute("INSERT INTO counters (name) VALUES ('" + name + "')");
    return name;
  }

  /** Returns a counter's committed value. */
  public long counter(String name) throws SQLException {
    return database.number("SELECT value FROM counters WHERE name = '" + name + "'");
  }

  /** Returns an unused article with this much in stock. */
  public String newArticle(int quantity) throws SQLException {
    String sku = "article-" + ++names;
    database.execute("INSERT INTO stock VALUES ('" + sku + "', " + quantity + ")");
    return sku;
  }

  public DistributedLock lock(String name) {
    return locks.getLock(name);
  }

  /** Takes a free lock away from the servers. */
  public LockHandle hold(String name) throws InterruptedException {
    return lock(name).acquire(Duration.ZERO);
  }

  public void awaitWaiter(String name) {
    await("a waiter for " + name).until(() -> lock(name).info().waiters() == 1);
  }

  /** Fails unless the lock stays taken for longer than its holder could keep it unrenewed. */
  public void assertRenewed(String name) {
    Duration outlasting = LEASE.plusSeconds(1);
    await(name + " to stay locked")
        .failFast(() -> !lock(name).isLocked())
        .during(outlasting)
        .until(() -> true);
  }

  /** Posts from several clients at once, half of them to each server. */
  public List<Server.Reply> crowd(int clients, int requestsEach, String path) throws Exception {
    List<Callable<List<Server.Reply>>> tasks = new ArrayList<>();
    for (int i = 0; i < clients; i++) {
      Server server = i % 2 == 0 ? a : b;
      tasks.add(() -> Stream.generate(() -> server.post(path).join()).limit(requestsEach).toList());
    }
    ExecutorService pool = Executors.newFixedThreadPool(clients);
    try {
      List<Server.Reply> replies = new ArrayList<>();
      for (Future<List<Server.Reply>> client : pool.invokeAll(tasks)) {
        replies.addAll(client.get());
      }
      return replies;
    } finally {
      pool.shutdownNow();
    }
  }

  /** Sets a breakpoint that the probes' {@code Stage} knows by this key. */
  public Breakpoint breakpoint(String key) throws IOException {
    Files.createFile(stage.resolve(key + ".set"));
    return new Breakpoint(stage.resolve(key + ".reached"));
  }

  /** Waits for a probe's note. */
  public String note(String key) throws IOException {
    await("the note " + key).until(() -> hasNote(key));
    return Files.readString(stage.resolve(key));
  }

  /** Returns the whole lines that probes have appended to a note so far. */
  public List<String> lines(String key) throws IOException {
    String text = hasNote(key) ? Files.readString(stage.resolve(key)) : "";
    return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
  }

  public boolean hasNote(String key) {
    return Files.exists(stage.resolve(key));
  }

  public void forget(String key) throws IOException {
    Files.deleteIfExists(stage.resolve(key));
  }

  public static ConditionFactory await(String what) {
    return Awaitility.await(what)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofSeconds(30));
  }

  public void stop() {
    Runtime.getRuntime().removeShutdownHook(onExit);
    locks.close();
    jobLocks.close();
    collector.close();
    stopProcesses();
  }

  private void stopProcesses() {
    a.kill();
    b.kill();
    redis.close();
    jobsRedis.close();
    try {
      database.stop();
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException("PostgreSQL may still be running", e);
    }
  }
}
