package com.example.probes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.StringJoiner;
import java.util.function.BooleanSupplier;

/**
 * How code in a server talks to the test: through files, because they still work while the server
 * is suspended, starved or stopping.
 */
public final class Stage {
  private Stage() {}

  /** Leaves a text for the test. */
  public static void note(String key, Object text) {
    try {
      Path draft = Files.createTempFile(directory(), null, null);
      Files.writeString(draft, String.valueOf(text));
      Files.move(draft, directory().resolve(key), ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Adds a line to a note, in one write, so that the lines of two servers do not mix. */
  public static void append(String key, String line) {
    // Unlike a channel, this stream can be written by a thread that has been interrupted.
    try (OutputStream out = new FileOutputStream(directory().resolve(key).toFile(), true)) {
      out.write((line + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns which server this is. */
  public static String node() {
    return System.getProperty("holdfast.node");
  }

  /** Stops the first caller here, if the test has set this breakpoint, until the test lifts it. */
  public static void breakpoint(String key) {
    Path reached = directory().resolve(key + ".reached");
    if (directory().resolve(key + ".set").toFile().renameTo(reached.toFile())) {
      until(() -> !Files.exists(reached));
    }
  }

  /** Runs the work, and both notes and returns "ok" or the chain of exceptions. */
  public static String outcome(String key, Step work) {
    StringJoiner outcome = new StringJoiner("\n").setEmptyValue("ok");
    try {
      work.run();
    } catch (Exception e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        outcome.add(cause.toString());
      }
    }
    note(key, outcome);
    return outcome.toString();
  }

  /** Polls, for a minute at most. */
  public static void until(BooleanSupplier condition) {
    try {
      for (int polls = 0; !condition.getAsBoolean(); polls++) {
        if (polls == 3000) {
          throw new IllegalStateException("The probe gave up waiting");
        }
        Thread.sleep(20);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("The probe was interrupted", e);
    }
  }

  private static Path directory() {
    return Path.of(System.getProperty("probes.directory"));
  }

  /** Work that may fail. */
  public interface Step {
    void run() throws Exception;
  }
}
