package io.holdfast.it.faults;

import static java.util.stream.Collectors.joining;

import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One worker's way to Redis: a relay for each server. */
final class Network implements AutoCloseable {
  private static final byte[] NO_LOGIN = {5, 0};
  private static final byte[] CONNECTED = {5, 0, 0, 1, 0, 0, 0, 0, 0, 0};
  private static final int HOST_NAME = 3;

  private final Map<Integer, Relay> byServerPort = new LinkedHashMap<>();

  Network(List<RedisServer> servers) {
    servers.forEach(
        server -> byServerPort.put(server.port(), Relay.to(server.port(), Network::greet)));
  }

  List<Relay> relays() {
    return List.copyOf(byServerPort.values());
  }

  /** Which relay leads to which server, as a worker takes it. */
  String routes() {
    return byServerPort.entrySet().stream()
        .map(route -> route.getKey() + "=" + route.getValue().port())
        .collect(joining(","));
  }

  @Override
  public void close() {
    byServerPort.values().forEach(Relay::close);
  }

  /**
   * Answers a SOCKS 5 handshake. A relay leads to one server only, whatever address is asked for.
   */
  private static void greet(Socket client) throws IOException {
    DataInputStream in = new DataInputStream(client.getInputStream());
    in.skipNBytes(1);
    in.skipNBytes(in.readUnsignedByte());
    client.getOutputStream().write(NO_LOGIN);
    in.skipNBytes(3);
    int addressLength = in.readUnsignedByte() == HOST_NAME ? in.readUnsignedByte() : 4;
    in.skipNBytes(addressLength + 2L);
    client.getOutputStream().write(CONNECTED);
  }
}
