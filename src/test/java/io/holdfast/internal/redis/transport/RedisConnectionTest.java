package io.holdfast.internal.redis.transport;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It counts the files of the whole process.")
class RedisConnectionTest {
  private static final int ROUNDS = 10_000;

  /** On Java 17, a socket that is closed during its first use keeps its file descriptor. */
  @Test
  void anAbortAtAnyPointOfConnectingLeavesNoSocketOpen() throws Exception {
    // Kept reachable, or a garbage collection would close their sockets.
    List<RedisConnection> connections =
        Stream.generate(() -> new RedisConnection("the server")).limit(ROUNDS).toList();
    AtomicInteger begun = new AtomicInteger();
    AtomicInteger aborted = new AtomicInteger();
    Thread aborter = new Thread(() -> abortEach(connections, begun, aborted));
    aborter.setDaemon(true);

    try (Socket refusing = new Socket()) {
      refusing.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      Target target = new Target("localhost", (InetSocketAddress) refusing.getLocalSocketAddress());
      long before = openFiles();
      aborter.start();
      for (RedisConnection connection : connections) {
        int round = begun.incrementAndGet();
        try {
          connection.connect(target, 0);
        } catch (IOException expected) {
          // It was aborted or refused.
        }
        awaitRound(aborted, round);
      }

      // The JDK may open a few files for itself.
      assertThat(openFiles() - before).isLessThan(10);
      assertThat(connections).allMatch(RedisConnection::isAborted);
    }
  }

  private static void abortEach(
      List<RedisConnection> connections, AtomicInteger begun, AtomicInteger aborted) {
    for (int i = 0; i < connections.size(); i++) {
      awaitRound(begun, i + 1);
      long at = System.nanoTime() + 100L * (i % 200);
      while (System.nanoTime() - at < 0) {
        Thread.onSpinWait();
      }
      connections.get(i).abort();
      aborted.incrementAndGet();
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // Parking takes longer than the race.
  private static void awaitRound(AtomicInteger rounds, int round) {
    while (rounds.get() < round) {
      Thread.yield();
    }
  }

  private static long openFiles() {
    return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getOpenFileDescriptorCount();
  }
}
