package io.holdfast.it.released;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testing.ChildJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A JVM that runs {@link NodeProgram} on one version. Closing it kills it. */
final class Node implements AutoCloseable {
  /** Far below the nodes' lease, so that a hold left behind fails a test instead of expiring. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final Version version;
  private final ChildJvm jvm;
  private final AtomicLong ids = new AtomicLong();
  private final Map<String, CompletableFuture<String>> unanswered = new ConcurrentHashMap<>();

  private Node(Version version, ChildJvm jvm) {
    this.version = version;
    this.jvm = jvm;
    Thread reader = new Thread(this::readAnswers, "answers-of-" + version);
    reader.setDaemon(true);
    reader.start();
  }

  /** Starts a node that appears to others as its version. Settings are {@code key=value}. */
  static Node start(Version version, String url, String... settings) {
    List<String> all = new ArrayList<>();
    all.addAll(List.of("holdfast.url=" + url, "holdfast.node=" + version));
    all.addAll(List.of("holdfast.lease=10m", "holdfast.timeout=30s"));
    all.addAll(List.of(settings));
    Node node = new Node(version, version.start(NodeProgram.class, List.of(), all));
    assertThat(node.ask("jar")).isEqualTo(version.jar().getPath());
    return node;
  }

  static ConditionFactory await() {
    return Awaitility.await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20));
  }

  /** The token for each name, from the answer to {@code lock} or {@code acquireAsync}. */
  static Map<String, Long> tokens(String answer) {
    Map<String, Long> tokens = new HashMap<>();
    for (String pair : answer.split(" ", -1)) {
      String[] parts = pair.split("=", 2);
      tokens.put(parts[0], Long.valueOf(parts[1]));
    }
    return tokens;
  }

  /** Starts a command on the node's thread of that name. The answer fails if it comes late. */
  CompletableFuture<String> send(String thread, String command) {
    String id = Long.toString(ids.incrementAndGet());
    CompletableFuture<String> answer = new CompletableFuture<>();
    unanswered.put(id, answer);
    synchronized (this) {
      jvm.send(id + " " + thread + " " + command);
    }
    return answer
        .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
        .exceptionally(
            e -> {
              throw new AssertionError(this + ", '" + command + "': " + e + "\n" + jvm.errors());
            });
  }

  String call(String thread, String command) {
    return send(thread, command).join();
  }

  /** Runs a command that neither waits nor needs a thread of its own. */
  String ask(String command) {
    return call("operator", command);
  }

  void awaitWaiters(String lock, int count) {
    await()
        .untilAsserted(
            () -> assertThat(ask("waiters " + lock)).as("waiters").isEqualTo("" + count));
  }

  void kill() {
    jvm.kill();
  }

  @Override
  public void close() {
    kill();
  }

  @Override
  public String toString() {
    return version.toString();
  }

  private void readAnswers() {
    try {
      while (true) {
        String[] words = jvm.readLine(Duration.ofDays(1)).split(" ", 3);
        CompletableFuture<String> answer = unanswered.remove(words[0]);
        if (words[1].equals("ok")) {
          answer.complete(words[2]);
        } else {
          answer.completeExceptionally(new IllegalStateException(words[2]));
        }
      }
    } catch (InterruptedException | RuntimeException ended) {
      unanswered.values().forEach(answer -> answer.completeExceptionally(ended));
    }
  }
}
