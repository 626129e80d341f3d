package com.example.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** What the tests ask of the operating system. */
public final class Commands {
  public static final Path JDK = Path.of(System.getProperty("java.home"));

  /** These JVMs live for a minute or two, so a quick start matters more than top speed. */
  public static final List<String> QUICK_JVM =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms256m", "-Xmx1g");

  private Commands() {}

  /** Runs a program to its end. */
  public static Result run(ProcessBuilder program) throws IOException, InterruptedException {
    Process process = program.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Result(process.waitFor(), output);
  }

  public static Result run(String... command) throws IOException, InterruptedException {
    return run(new ProcessBuilder(command));
  }

  /** Copies a file or a directory. The two paths may be on different file systems. */
  public static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> walk = Files.walk(from)) {
      for (Path file : walk.filter(Files::isRegularFile).toList()) {
        Path copy = to.resolve(from.relativize(file).toString());
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
  }

  /** Deletes a directory, if there is one. */
  public static void delete(Path directory) throws IOException {
    if (Files.exists(directory)) {
      try (Stream<Path> walk = Files.walk(directory)) {
        for (Path path : walk.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }

  /** How a program ended. */
  public record Result(int exitCode, String output) {
    public String expectSuccess() {
      assertThat(exitCode).as("exit code after:%n%s", output).isZero();
      return output;
    }
  }
}
