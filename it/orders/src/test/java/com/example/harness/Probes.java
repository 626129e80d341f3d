package com.example.harness;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Map;

/** The test-only classes, which go into a copy of the built service and never into the service. */
public enum Probes {
  ENDPOINTS("com/example/probes"),
  WRONG_ANNOTATIONS("com/example/wrong");

  private final String packagePath;

  Probes(String packagePath) {
    this.packagePath = packagePath;
  }

  public void copyTo(Path classes) throws IOException {
    Commands.copy(Path.of("target/test-classes", packagePath), classes.resolve(packagePath));
  }

  public void addTo(Path archive, String classes) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(archive, Map.of("create", "true"))) {
      copyTo(zip.getPath(classes));
    }
  }
}
