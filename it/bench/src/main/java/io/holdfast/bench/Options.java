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
      --baseline jar    also measure this build of Holdfast, in turns with the others
      --publish         put the results of a whole run into docs/benchmarks.md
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
