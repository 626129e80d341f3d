package io.holdfast.it.faults.worker;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Sends each of a worker's connections through the relay for its server. Sentinel and Cluster tell
 * clients the servers' real ports, so a relay's port in the URL would not do; it is named as a
 * SOCKS proxy instead.
 */
final class Routes extends ProxySelector {
  private final Map<Integer, Proxy> relays = new HashMap<>();

  /** Takes pairs of a server's port and its relay's, as in {@code 7001=8001,7002=8002}. */
  static Routes install(String pairs) {
    Routes routes = new Routes();
    for (String pair : pairs.split(",", -1)) {
      String[] ports = pair.split("=", 2);
      SocketAddress relay =
          new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(ports[1]));
      routes.relays.put(Integer.valueOf(ports[0]), new Proxy(Proxy.Type.SOCKS, relay));
    }
    ProxySelector.setDefault(routes);
    return routes;
  }

  int servers() {
    return relays.size();
  }

  @Override
  public List<Proxy> select(URI uri) {
    Proxy relay = relays.get(uri.getPort());
    if (relay == null) {
      throw new IllegalArgumentException(uri + " is not a server of this run");
    }
    return List.of(relay);
  }

  @Override
  public void connectFailed(URI uri, SocketAddress relay, IOException e) {}

  /** Counts this process's open sockets, including those whose other end has gone. */
  static int connections() {
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      Set<String> sockets = new HashSet<>();
      for (Path descriptor : descriptors.toList()) {
        try {
          sockets.add(Files.readSymbolicLink(descriptor).toString());
        } catch (NoSuchFileException expected) {
          // It was closed after it was listed.
        }
      }
      sockets.removeIf(target -> !target.startsWith("socket:"));
      // The JDK keeps a Unix socket for its own use.
      for (String unix : Files.readAllLines(Path.of("/proc/self/net/unix"))) {
        sockets.remove("socket:[" + unix.split(" +", -1)[6] + "]");
      }
      return sockets.size();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
