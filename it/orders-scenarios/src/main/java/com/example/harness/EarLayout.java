package com.example.harness;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Where an EAR has Holdfast and Jedis. Its two WARs serve {@code /one} and {@code /two}. */
public enum EarLayout {
  IN_THE_EARS_LIB,
  IN_EACH_WAR;

  /** The lock that the probes pass through. They get its name from a jar in the EAR's lib. */
  public static final String GATE = "gate";

  /** Builds the EAR in a scratch directory, and returns it. */
  Path build(Path scratch) throws IOException {
    Commands.delete(scratch);
    Path content = scratch.resolve("content");
    Path lib = Files.createDirectories(content.resolve("lib"));
    try (FileSystem jar = create(lib.resolve("settings.jar"))) {
      configure(jar.getPath("/"), "ear.gate=" + GATE);
    }
    if (this == IN_THE_EARS_LIB) {
      copyLibraries(lib);
    }
    for (String name : List.of("one.war", "two.war")) {
      try (FileSystem war = create(content.resolve(name))) {
        Probes.EAR.copyTo(war.getPath("/WEB-INF/classes"));
        // Holdfast reads the EAR's configuration, so even a higher ordinal has no effect here.
        configure(war.getPath("/WEB-INF/classes"), "config_ordinal=500\near.gate=unread");
        if (this == IN_EACH_WAR) {
          copyLibraries(war.getPath("/WEB-INF/lib"));
        }
      }
    }
    Path ear = scratch.resolve("shop.ear");
    try (FileSystem zip = create(ear)) {
      Commands.copy(content, zip.getPath("/"));
    }
    return ear;
  }

  private static void configure(Path root, String properties) throws IOException {
    Path metaInf = Files.createDirectory(root.resolve("META-INF"));
    Files.writeString(metaInf.resolve("microprofile-config.properties"), properties);
  }

  /** Those of the order service, less the service itself. */
  private static void copyLibraries(Path to) throws IOException {
    try (Stream<Path> jars = Files.list(Path.of("target/orders/WEB-INF/lib"))) {
      for (Path jar : jars.toList()) {
        String name = jar.getFileName().toString();
        if (!name.startsWith("orders")) {
          Commands.copy(jar, to.resolve(name));
        }
      }
    }
  }

  private static FileSystem create(Path zip) throws IOException {
    return FileSystems.newFileSystem(zip, Map.of("create", true));
  }
}
