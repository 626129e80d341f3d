package io.holdfast.it.cli;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A way to start the built jar. It inherits none of the variables that the program reads. */
record Cli(Path javaHome, Map<String, String> variables, boolean terminal) {
  static final Path JAR = Path.of(System.getProperty("cli.jar")).normalize();

  /** With no settings. */
  static Cli plain() {
    return new Cli(Path.of(System.getProperty("java.home")), Map.of(), false);
  }

  static Cli at(String url) {
    return plain().variable("HOLDFAST_URL", url);
  }

  /** With a manager's settings as variables. */
  static Cli with(Map<String, String> settings) {
    Cli cli = plain();
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      String name = setting.getKey().replaceAll("\\W", "_").toUpperCase(Locale.ROOT);
      cli = cli.variable(name, setting.getValue());
    }
    return cli;
  }

  Cli variable(String name, String value) {
    Map<String, String> all = new HashMap<>(variables);
    all.put(name, value);
    return new Cli(javaHome, all, terminal);
  }

  /** On a terminal that {@code script} makes. Standard error then comes with standard output. */
  Cli onTerminal() {
    return new Cli(javaHome, variables, true);
  }

  Cli onJava(Path home) {
    return new Cli(home, variables, terminal);
  }

  /** Runs to the end, with nothing typed. */
  Result run(String... arguments) {
    try (Running program = start(arguments)) {
      return program.finish();
    }
  }

  Running start(String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(javaHome.resolve("bin/java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", JAR.toString()));
    command.addAll(List.of(arguments));
    return launch(terminal ? inScript(command) : command);
  }

  /** Runs a bash script, in which {@code $JAVA} and {@code $JAR} are set. */
  Result bash(String script) {
    Cli cli =
        variable("JAVA", javaHome.resolve("bin/java").toString()).variable("JAR", JAR.toString());
    try (Running shell = cli.launch(List.of("bash", "-c", script))) {
      return shell.finish();
    }
  }

  private Running launch(List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command);
    Map<String, String> environment = builder.environment();
    environment
        .keySet()
        .removeIf(name -> name.matches("HOLDFAST_.*|.*_PROFILE|NO_COLOR|.*JAVA.*_OPTIONS"));
    environment.put("TERM", "xterm");
    environment.putAll(variables);
    return new Running(builder);
  }

  private static List<String> inScript(List<String> command) {
    String line =
        command.stream().map(word -> "'" + word.replace("'", "'\\''") + "'").collect(joining(" "));
    return System.getProperty("os.name").equals("Linux")
        ? List.of("script", "-qec", line, "/dev/null")
        : List.of("script", "-q", "/dev/null", "sh", "-c", line);
  }
}
