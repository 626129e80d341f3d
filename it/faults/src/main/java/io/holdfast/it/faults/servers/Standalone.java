package io.holdfast.it.faults.servers;

import io.holdfast.it.faults.servers.Fault.Repair;
import io.holdfast.testing.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** One server with an append-only file. */
final class Standalone implements Deployment {
  private int generation;
  private final RedisServer server = RedisServer.start(newFile());

  @Override
  public Map<String, String> settings() {
    return Map.of("holdfast.url", server.url());
  }

  @Override
  public List<RedisServer> servers() {
    return List.of(server);
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        Fault.keepingWrites("Redis killed, restarts from its file", this::crash),
        Fault.losingWrites("Redis restarts empty", random -> restartEmpty()));
  }

  @Override
  public void close() {
    server.close();
  }

  private Repair crash(Random random) throws InterruptedException {
    server.kill();
    Fault.sleepLeases(random.nextDouble(1.2));
    server.restart();
    return Repair.NONE;
  }

  private Repair restartEmpty() {
    server.restartWith(newFile());
    return Repair.NONE;
  }

  /** Redis writes the file before it replies. Only the process dies here, so no fsync is needed. */
  private String[] newFile() {
    generation++;
    return new String[] {
      "--appendonly", "yes", "--appendfsync", "no", "--appendfilename", generation + ".aof"
    };
  }
}
