package io.holdfast.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;

import io.holdfast.LockException;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import io.holdfast.testing.ChildJvm;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A manager in a JVM of its own, in which the test decides what {@link #NAME} resolves to. */
final class NamedClient {
  static final String NAME = "redis.test";

  private final Path hosts;
  private final ChildJvm jvm;

  /** Starts with the name at these relays, which share the port. */
  NamedClient(Rig rig, Path directory, int port, List<Relay> relays, String... changes) {
    hosts = directory.resolve("hosts");
    resolveTo(relays.toArray(Relay[]::new));
    Map<String, String> settings = rig.settings(changes);
    settings.put("holdfast.url", "redis://" + NAME + ":" + port);
    List<String> arguments = new ArrayList<>();
    settings.forEach((key, value) -> arguments.addAll(List.of(key, value)));
    List<String> options =
        List.of(
            "-Djdk.net.hosts.file=" + hosts,
            "-Dsun.net.inetaddr.ttl=0",
            "-Dsun.net.inetaddr.negative.ttl=0");
    jvm =
        rig.closeLater(
            ChildJvm.start(options, NamedClient.class, arguments.toArray(String[]::new)));
  }

  void resolveTo(Relay... relays) {
    String lines = Stream.of(relays).map(r -> r.host() + " " + NAME + "\n").collect(joining());
    try {
      Files.move(Files.writeString(hosts.resolveSibling("next"), lines), hosts, ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends a command of {@link #main}. The reply is its result, or the exception's message. */
  String ask(String command) {
    try {
      return jvm.ask(command);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  public static void main(String[] arguments) throws Exception {
    Map<String, String> settings = new HashMap<>();
    for (int i = 0; i < arguments.length; i += 2) {
      settings.put(arguments[i], arguments[i + 1]);
    }
    LockManager manager = LockManager.create(settings);
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    LockHandle hold = null;
    for (String command = commands.readLine(); command != null; command = commands.readLine()) {
      try {
        switch (command) {
          case "hold" -> {
            hold = manager.getLock("held").acquire(ofSeconds(10));
            System.out.println("held");
          }
          case "valid" -> System.out.println(hold.isValid());
          case "release" -> {
            hold.close();
            System.out.println("released");
          }
          case "locked" -> System.out.println(manager.getLock("held").isLocked());
          default -> throw new IllegalArgumentException(command);
        }
      } catch (LockException e) {
        System.out.println(e.getMessage());
      }
    }
  }
}
