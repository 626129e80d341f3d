package io.holdfast.it.faults.servers;

import io.holdfast.testing.RedisServer;
import java.util.List;
import java.util.Map;

/** The running Redis processes of one topology. */
public interface Deployment extends AutoCloseable {
  /** What a lock manager needs to use them. */
  Map<String, String> settings();

  /** The processes that keep keys. */
  List<RedisServer> servers();

  /** The processes that a client may connect to. */
  default List<RedisServer> endpoints() {
    return servers();
  }

  /** The faults that are particular to this topology. */
  List<Fault> faults();

  @Override
  void close();
}
