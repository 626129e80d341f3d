package com.example.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testing.Port;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ConditionTimeoutException;

/** One process of a runtime, serving the order service and the probes on loopback. */
public abstract class Server {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  protected final Path directory;
  protected final Port port = Port.reserve();
  private final Path jdk;
  private final String contextRoot;
  private Process process;

  protected Server(Path directory, Path jdk, String contextRoot) throws IOException {
    this.directory = Files.createDirectories(directory.toAbsolutePath());
    this.jdk = jdk;
    this.contextRoot = contextRoot;
  }

  /** Starts the process with these system properties, and returns once the service answers. */
  protected abstract void start(Map<String, String> settings) throws Exception;

  /** What {@code holdfast.watchdog.executor} must say to name the executor set aside for it. */
  protected abstract String watchdogExecutor();

  protected List<String> java(Map<String, String> settings) {
    List<String> command = new ArrayList<>(List.of(jdk.resolve("bin/java").toString()));
    command.addAll(Commands.QUICK_JVM);
    command.addAll(properties(settings));
    return command;
  }

  protected static List<String> properties(Map<String, String> settings) {
    return settings.entrySet().stream().map(e -> "-D" + e.getKey() + "=" + e.getValue()).toList();
  }

  protected void launch(ProcessBuilder program) throws IOException {
    process =
        program
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("console.log").toFile())
            .start();
  }

  /**
   * Waits for a step that may take long, such as a start. If it never ends, keeps a thread dump.
   */
  protected void awaitStep(String what, Callable<Boolean> done) {
    try {
      Fleet.await("%s, see %s".formatted(what, directory.resolve("console.log")))
          .atMost(Duration.ofMinutes(3))
          .failFast(() -> !process.isAlive())
          .until(done);
    } catch (ConditionTimeoutException e) {
      try {
        Files.writeString(directory.resolve("threads.txt"), threadDump());
      } catch (IOException | InterruptedException | AssertionError noDump) {
        e.addSuppressed(noDump);
      }
      throw e;
    }
  }

  /** Returns what the process has printed so far. */
  public String log() throws IOException {
    return new String(Files.readAllBytes(directory.resolve("console.log")), UTF_8);
  }

  /** Posts to a path below the service's {@code api/}. */
  public CompletableFuture<Reply> post(String path) {
    return call("POST", path);
  }

  /** Is {@link #post} with another method, or with headers. */
  public CompletableFuture<Reply> call(String method, String path, String... headers) {
    return send(method, contextRoot + "/api/" + path, headers);
  }

  /** Is {@link #post} for a test that needs the response's headers. */
  public HttpResponse<String> exchange(String path) {
    return request(port, "POST", contextRoot + "/api/" + path).join();
  }

  public CompletableFuture<Reply> send(String method, String absolutePath, String... headers) {
    return send(port, method, absolutePath, headers);
  }

  protected static CompletableFuture<Reply> send(
      Port port, String method, String path, String... headers) {
    return request(port, method, path, headers)
        .thenApply(response -> new Reply(response.statusCode(), response.body()));
  }

  private static CompletableFuture<HttpResponse<String>> request(
      Port port, String method, String path, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port.number() + path))
            .timeout(Duration.ofSeconds(90))
            .method(method, HttpRequest.BodyPublishers.noBody());
    if (headers.length > 0) {
      request.headers(headers);
    }
    return HTTP.sendAsync(request.build(), BodyHandlers.ofString());
  }

  /** Asks the MicroProfile Health readiness endpoint. */
  public abstract Reply readiness();

  /** Returns the names of the JVM's live threads, as seen from outside. */
  public List<String> threads() throws IOException, InterruptedException {
    return threadDump()
        .lines()
        .filter(line -> line.startsWith("\""))
        .map(line -> line.substring(1, line.lastIndexOf('"')))
        .toList();
  }

  private String threadDump() throws IOException, InterruptedException {
    String jcmd = jdk.resolve("bin/jcmd").toString();
    return Commands.run(jcmd, Long.toString(jvm().pid()), "Thread.print").expectSuccess();
  }

  /** The process itself, or the one that its script or Maven started. */
  private ProcessHandle jvm() {
    return process.children().findFirst().orElse(process.toHandle());
  }

  /** Sends a signal, such as TERM, STOP or CONT. */
  public void signal(String name) throws IOException, InterruptedException {
    Commands.run("sh", "-c", "kill -" + name + " " + jvm().pid()).expectSuccess();
  }

  public void awaitExit() throws InterruptedException {
    assertThat(process.waitFor(1, TimeUnit.MINUTES)).as("the process ended").isTrue();
  }

  /** Moves aside what an ended process has left, its log too. */
  void clearDirectory() throws IOException {
    Path kept = Files.createTempDirectory(directory.getParent(), "ended-");
    Files.move(directory, kept.resolve(directory.getFileName()));
    Files.createDirectory(directory);
  }

  void kill() {
    if (process != null) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }

  /** An HTTP response. */
  public record Reply(int status, String body) {
    public static final Reply OK = new Reply(200, "ok");
  }
}
