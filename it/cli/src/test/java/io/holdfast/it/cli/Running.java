package io.holdfast.it.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A program that has been started. Closing ends it. */
final class Running implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Path out;
  private final Path err;
  private final Process process;

  Running(ProcessBuilder builder) {
    try {
      out = Files.createTempFile("holdfast-cli", ".out");
      err = Files.createTempFile("holdfast-cli", ".err");
      process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String out() {
    return read(out);
  }

  /** Waits until either stream has this text. */
  void awaitText(String text) {
    await().atMost(PATIENCE).untilAsserted(() -> assertThat(out() + read(err)).contains(text));
  }

  void type(String text) throws IOException {
    process.getOutputStream().write(text.getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  Result finish() {
    try {
      assertThat(process.waitFor(PATIENCE.toSeconds(), SECONDS))
          .as("ended, after printing %s%s", out(), read(err))
          .isTrue();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    return new Result(process.exitValue(), out(), read(err));
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
    out.toFile().delete();
    err.toFile().delete();
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
