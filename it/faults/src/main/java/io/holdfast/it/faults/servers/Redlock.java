package io.holdfast.it.faults.servers;

import static java.util.stream.Collectors.joining;

import io.holdfast.it.faults.servers.Fault.Repair;
import io.holdfast.testing.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Three independent servers that keep nothing on disk. */
final class Redlock implements Deployment {
  private final List<RedisServer> servers = Stream.generate(RedisServer::start).limit(3).toList();

  @Override
  public Map<String, String> settings() {
    String urls = servers.stream().map(RedisServer::url).collect(joining(","));
    return Map.of("holdfast.url", urls, "holdfast.topology", "redlock");
  }

  @Override
  public List<RedisServer> servers() {
    return servers;
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        Fault.keepingWrites("One server restarts empty after a lease", this::restartOneLate),
        Fault.losingWrites("One server restarts empty at once", this::restartOne),
        Fault.losingWrites("All servers restart empty", random -> restartAll()));
  }

  @Override
  public void close() {
    servers.forEach(RedisServer::close);
  }

  /** By the time the server is back, all that it has forgotten would have expired. */
  private Repair restartOneLate(Random random) {
    RedisServer server = servers.get(random.nextInt(servers.size()));
    server.kill();
    return () -> {
      Fault.sleepLeases(1);
      server.restart();
    };
  }

  private Repair restartOne(Random random) {
    servers.get(random.nextInt(servers.size())).restart();
    return Repair.NONE;
  }

  private Repair restartAll() {
    servers.forEach(RedisServer::restart);
    return Repair.NONE;
  }
}
