package io.holdfast.it.released;

import io.holdfast.testing.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The release, or this checkout. */
enum Version {
  OLD(Stream.of(new File(System.getProperty("released.lib")).listFiles()).map(File::getPath)),
  NEW(Stream.of(System.getProperty("current.classpath").split(File.pathSeparator)));

  /** Holdfast and its own dependencies. */
  @SuppressWarnings("ImmutableEnumChecker") // Stream.toList() is unmodifiable.
  private final List<String> jars;

  Version(Stream<String> jars) {
    this.jars = jars.toList();
  }

  Version other() {
    return this == OLD ? NEW : OLD;
  }

  /** Holdfast's jar, by the path that a class loader reports: with no symbolic link in it. */
  File jar() {
    Stream<File> files = jars.stream().map(File::new);
    File jar =
        files.filter(file -> file.getName().startsWith("holdfast")).findFirst().orElseThrow();
    try {
      return jar.getCanonicalFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  ChildJvm start(Class<?> program, List<String> moreClassPath, List<String> arguments) {
    List<String> path = new ArrayList<>(jars);
    path.add(System.getProperty("programs"));
    path.addAll(moreClassPath);
    return ChildJvm.start(
        List.of("-cp", String.join(File.pathSeparator, path)),
        program,
        arguments.toArray(String[]::new));
  }
}
