package io.holdfast.it.faults;

import io.holdfast.it.faults.servers.Topology;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * What to run.
 *
 * @param duration for how long each topology gets new faults; the topologies run side by side
 * @param suspendFile while this file exists the workers rest, and the time does not count
 */
record Options(
    long seed,
    Duration duration,
    List<Topology> topologies,
    Path output,
    Optional<Path> suspendFile) {

  static Options from(Properties properties) {
    long seconds = number(properties, "faults.seconds").orElse(60L);
    return new Options(
        number(properties, "faults.seed").orElse(1L),
        Duration.ofSeconds(seconds),
        text(properties, "faults.topology")
            .map(list -> Stream.of(list.split(",")).map(Topology::parse).distinct().toList())
            .filter(list -> !list.isEmpty())
            .orElse(List.of(Topology.values())),
        Path.of(text(properties, "faults.output").orElse("target/faults")),
        text(properties, "faults.suspend").map(Path::of));
  }

  Path history(Topology topology) {
    return output.resolve(topology + ".history");
  }

  boolean isSuspended() {
    return suspendFile.filter(Files::exists).isPresent();
  }

  private static Optional<String> text(Properties properties, String key) {
    return Optional.of(properties.getProperty(key, "").strip()).filter(text -> !text.isEmpty());
  }

  private static Optional<Long> number(Properties properties, String key) {
    Optional<String> text = text(properties, key);
    if (text.isPresent() && !text.get().matches("[0-9]{1,18}")) {
      throw new IllegalArgumentException(key + " must be a whole number, not '" + text.get() + "'");
    }
    return text.map(Long::valueOf);
  }
}
