package com.example.show;

import static com.example.show.Narrator.expect;

import com.example.Sql;
import io.holdfast.testing.ChildJvm;
import io.holdfast.testing.Port;
import io.holdfast.testing.RedisServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.h2.jdbcx.JdbcConnectionPool;
import org.h2.tools.Server;

/** What the scenes run on: Redis, an H2 database server, and three JVMs of the application. */
final class Stage implements AutoCloseable {
  /** Short, so that nobody has to watch a dead holder's lock for the default 30 s. */
  static final Duration LEASE = Duration.ofMillis(1_500);

  private static final String DATABASE = "mem:demo;LOCK_TIMEOUT=30000";
  private static final String TABLES =
      """
      CREATE TABLE stock (sku VARCHAR(20) PRIMARY KEY, remaining INT, sold INT);
      CREATE TABLE account (id INT PRIMARY KEY, cents BIGINT);
      CREATE TABLE transfer (payer INT, payee INT, cents BIGINT);
      CREATE TABLE holdfast_fence (id CHAR(64) PRIMARY KEY, token BIGINT NOT NULL)
      """;

  static {
    // Otherwise H2 listens on every interface.
    System.setProperty("h2.bindAddress", Port.HOST);
  }

  final RedisServer redis = RedisServer.start();
  final List<ChildJvm> nodes;
  final Sql sql;

  private final Port port = Port.reserve();
  private final JdbcConnectionPool pool;
  private final Server database;

  Stage() throws SQLException, InterruptedException {
    List<String> options =
        List.of(
            "-Dholdfast.url=" + redis.url(),
            "-Dholdfast.lease=" + LEASE,
            "-Dholdfast.wait=30s",
            "-Ddatabase.url=jdbc:h2:tcp://%s:%d/%s".formatted(Port.HOST, port.number(), DATABASE));
    nodes = Stream.generate(() -> ChildJvm.start(options, Node.class)).limit(3).toList();
    pool = JdbcConnectionPool.create("jdbc:h2:" + DATABASE, "", "");
    sql = new Sql(pool);
    sql.update(TABLES);
    database = Server.createTcpServer("-tcpPort", "" + port.number(), "-tcpDaemon").start();
    for (ChildJvm node : nodes) {
      expect("ready", node.readLine());
    }
  }

  @Override
  public void close() {
    nodes.forEach(ChildJvm::close);
    database.stop();
    pool.dispose();
    port.close();
    redis.close();
  }
}
