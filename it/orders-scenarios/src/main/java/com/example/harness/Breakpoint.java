package com.example.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A place where a probe stops. Closing it lets the probe go on. */
public record Breakpoint(Path reached) implements AutoCloseable {
  public void awaitReached() {
    Fleet.await(reached.getFileName().toString()).until(() -> Files.exists(reached));
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(reached);
  }
}
