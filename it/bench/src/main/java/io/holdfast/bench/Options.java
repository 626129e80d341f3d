package io.holdfast.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** The command line. */
record Options(
    List<String> rows,
    Set<Contender> contenders,
    int rounds,
    Duration roundLength,
    Duration warmUp,
    Optional<Path> baseline,
    boolean publish) {

  static String usage(List<String> rows) {
    return """
    Usage: it/run bench [row...] [option...]

    Rows (all by default; "delay" and "cluster" stand for the rows that start so):
      %s

    Options:
      --contenders a,b  of holdfast, redisson, spring and bare (all)
      --rounds n        measured rounds for each contender (5)
      --seconds s       length of a round (1)
      --warmup s        longest warm-up for each row and contender; it ends once the JIT is done (12)
      --baseline jar    also measure this build of Holdfast on the throughput rows, in turns with the
                        others; "it/run test released" leaves each release's jar in it/released/target
      --publish         put the results into docs/benchmarks.md; needs every row and contender

    Every run writes it/bench/target/results.md and its chart. That file has more tables than the
    manual's page, and the project's own targets. A missed target is marked but does not fail the
    run. An error, or two holders of an exclusive lock at once, ends it with a non-zero status.

    Method:
      The JVM has a 1 GB heap and the default collector. Redis is on loopback and saves nothing.
      A contender warms up until the JIT compiler has been nine tenths idle for a second.
      The contenders take turns in an order that rotates with each round, so that a slow spell of
        the machine falls on all of them.
      The delay relay does not limit how many requests are on their way.
      Waits are the durations of the lock() calls in all measured rounds. Contention ends with the
        round, so a thread that is starved throughout shows a wait of about one round.
      The least share is the number of pairs of the thread that finished fewest, over all rounds,
        divided by the mean.
      Redis CPU is user plus system time from INFO, summed over the nodes.
      "held" and "idle" are measured once at each size, and "readers" three times at most.
      Each row's class in it/bench describes the rest of its method.

    Once the benchmark is built, it/bench/run takes the same arguments and skips Maven. BENCH_CLASSES
    points it at classes other than the installed jar's, and JAVA_OPTS adds JVM options:

      BENCH_CLASSES=target/classes JAVA_OPTS=-XX:StartFlightRecording=filename=hot.jfr \\
        it/bench/run hot --contenders holdfast --rounds 3
    """
        .formatted(String.join(" ", rows));
  }

  /** Reads the arguments, or throws an {@link IllegalArgumentException} that names the bad one. */
  static Options parse(List<String> arguments, List<String> allRows) {
    List<String> chosen = new ArrayList<>();
    Set<Contender> contenders = EnumSet.allOf(Contender.class);
    int rounds = 5;
    Duration roundLength = Duration.ofSeconds(1);
    Duration warmUp = Duration.ofSeconds(12);
    Optional<Path> baseline = Optional.empty();
    boolean publish = false;
    for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
      String argument = rest.next().strip().toLowerCase(Locale.ROOT);
      switch (argument) {
        case "--contenders" -> contenders = contenders(value(argument, rest, ".+", "names"));
        case "--rounds" ->
            rounds = Integer.parseInt(value(argument, rest, "[1-9]\\d{0,3}", "1 to 9999"));
        case "--seconds" -> roundLength = seconds(argument, rest);
        case "--warmup" -> warmUp = seconds(argument, rest);
        case "--baseline" -> baseline = Optional.of(existing(rest.hasNext() ? rest.next() : ""));
        case "--publish" -> publish = true;
        default -> chosen.addAll(rowsCalled(argument, allRows));
      }
    }
    List<String> rows =
        chosen.isEmpty() ? allRows : allRows.stream().filter(chosen::contains).toList();
    if (publish && (!rows.equals(allRows) || contenders.size() < Contender.values().length)) {
      throw new IllegalArgumentException("--publish needs every row and every contender");
    }
    return new Options(rows, contenders, rounds, roundLength, warmUp, baseline, publish);
  }

  private static Path existing(String jar) {
    if (jar.isBlank() || !Files.exists(Path.of(jar))) {
      throw new IllegalArgumentException(
          "--baseline needs a jar of Holdfast, but got '" + jar + "'");
    }
    return Path.of(jar);
  }

  /** Those of the candidates that were asked for. */
  List<Contender> among(List<Contender> candidates) {
    return candidates.stream().filter(contenders::contains).toList();
  }

  private static List<String> rowsCalled(String name, List<String> allRows) {
    List<String> rows =
        allRows.stream().filter(row -> row.equals(name) || row.startsWith(name + "-")).toList();
    if (rows.isEmpty()) {
      throw new IllegalArgumentException("There is no row or option '" + name + "'");
    }
    return rows;
  }

  private static Set<Contender> contenders(String list) {
    Set<Contender> chosen = EnumSet.noneOf(Contender.class);
    for (String name : list.split(",", -1)) {
      chosen.add(
          Arrays.stream(Contender.values())
              .filter(contender -> contender.name().equalsIgnoreCase(name.strip()))
              .findFirst()
              .orElseThrow(
                  () -> new IllegalArgumentException("There is no contender '" + name + "'")));
    }
    return chosen;
  }

  private static Duration seconds(String option, Iterator<String> rest) {
    String text = value(option, rest, "(?=.*[1-9])\\d{1,3}(\\.\\d{1,3})?", "0.001 to 999 seconds");
    return Duration.parse("PT" + text + "S");
  }

  private static String value(String option, Iterator<String> rest, String form, String expected) {
    String value = rest.hasNext() ? rest.next().strip() : "";
    if (!value.matches(form)) {
      throw new IllegalArgumentException(option + " takes " + expected + ", not '" + value + "'");
    }
    return value;
  }
}
