package com.example.harness;

import java.io.IOException;
import java.nio.file.Path;

/** The test-only classes, which go into a copy of the built service and never into the service. */
public enum Probes {
  ENDPOINTS("com/example/probes"),
  JPA("com/example/jpa"),
  WRONG_ANNOTATIONS("com/example/wrong");

  private final String packagePath;

  Probes(String packagePath) {
    this.packagePath = packagePath;
  }

  public void copyTo(Path classes) throws IOException {
    Commands.copy(Path.of("target/test-classes", packagePath), classes.resolve(packagePath));
  }
}
