package com.example.harness;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;

/** The test-only classes, which go into a copy of the built service and never into the service. */
public enum Probes {
  ENDPOINTS("com/example/probes"),
  FULL_PLATFORM("com/example/ee"),
  EAR("com/example/ear"),
  WRONG_ANNOTATIONS("com/example/wrong"),
  UNKNOWN_DATA_SOURCE("com/example/unresolved"),
  UNCONFIGURED("com/example/unconfigured");

  private final String packagePath;

  Probes(String packagePath) {
    this.packagePath = packagePath;
  }

  /** Copies the package from all of the class path, since a runtime may add probes of its own. */
  public void copyTo(Path classes) throws IOException {
    for (URL found : Collections.list(Probes.class.getClassLoader().getResources(packagePath))) {
      copy(found, classes.resolve(packagePath));
    }
    if (this == ENDPOINTS) {
      // Under its proper name, every runtime would find it on the tests' own class path.
      URL settings = Probes.class.getResource("/probes.properties");
      copy(settings, classes.resolve("META-INF/microprofile-config.properties"));
    }
  }

  /** Synchronized because a JVM can have a jar open as a file system only once at a time. */
  private static synchronized void copy(URL resource, Path to) throws IOException {
    URI uri = URI.create(resource.toString());
    if (!uri.getScheme().equals("jar")) {
      Commands.copy(Path.of(uri), to);
      return;
    }
    try (FileSystem jar = FileSystems.newFileSystem(uri, Map.of())) {
      Commands.copy(jar.provider().getPath(uri), to);
    }
  }
}
