package io.holdfast.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** How this JVM appears to others unless {@code holdfast.node} is set. */
final class NodeName {
  static final String DEFAULT = host() + ":" + ProcessHandle.current().pid();

  private NodeName() {}

  /** Asks the system itself: {@code InetAddress.getLocalHost()} can wait seconds for DNS. */
  private static String host() {
    Path linux = Path.of("/proc/sys/kernel/hostname");
    try (InputStream name =
        Files.isReadable(linux)
            ? Files.newInputStream(linux)
            : new ProcessBuilder("hostname").start().getInputStream()) {
      return new String(name.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      return "unknown-host";
    }
  }
}
