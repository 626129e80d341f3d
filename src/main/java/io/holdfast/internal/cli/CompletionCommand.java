package io.holdfast.internal.cli;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Shells complete by a command's first word, so the script also makes {@code holdfast} one. */
@Command(
    name = "completion",
    description = "Print a script for bash and zsh that defines 'holdfast' and completes it.",
    footer = {"", "Example:", "  source <(java -jar holdfast-<version>-cli.jar completion)"})
final class CompletionCommand implements Runnable {
  @Spec @Nullable CommandSpec spec;

  @Override
  public void run() {
    CommandLine program = requireNonNull(spec).root().commandLine();
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    Path jar = Path.of(System.getProperty("java.class.path")).toAbsolutePath();
    PrintWriter out = program.getOut();
    out.print(AutoComplete.bash("holdfast", program));
    out.print("\nfunction holdfast() { " + quote(java) + " -jar " + quote(jar) + " \"$@\"; }\n");
    out.flush();
  }

  private static String quote(Path path) {
    return "'" + path.toString().replace("'", "'\\''") + "'";
  }
}
