package io.holdfast.internal.redis.transport;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * One address at which a server can be dialled.
 *
 * @param host the name that resolved to it, which is what TLS sends and verifies
 */
record Target(String host, InetSocketAddress socket) {
  // Written out, because on Java 17 the generated methods keep their class loader alive.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Target that && host.equals(that.host) && socket.equals(that.socket);
  }

  @Override
  public int hashCode() {
    return socket.hashCode();
  }

  @Override
  public String toString() {
    InetAddress ip = socket.getAddress();
    String text =
        ip instanceof Inet6Address ? "[" + ip.getHostAddress() + "]" : ip.getHostAddress();
    return text + ":" + socket.getPort();
  }
}
