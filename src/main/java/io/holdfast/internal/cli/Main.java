package io.holdfast.internal.cli;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The program, and the options that all its commands share. */
@Command(
    name = "holdfast",
    description = "Shows and frees the locks that Holdfast keeps in Redis.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      ListCommand.class,
      ShowCommand.class,
      WatchCommand.class,
      DeadlocksCommand.class,
      UnlockCommand.class,
      DoctorCommand.class,
      CompletionCommand.class
    },
    footer = {
      "",
      "Settings come from HOLDFAST_* variables, then --config, --url and --set. The later wins.",
      "",
      "Exit status:",
      "  0  Success",
      "  1  A finding: a deadlock, nothing unlocked, or a Redis that is unfit for locks",
      "  2  A mistake in the arguments or settings",
      "  3  Redis cannot be reached, or refuses the login or the command",
      "",
      "Examples, where holdfast stands for java -jar holdfast-<version>-cli.jar:",
      "  holdfast --url redis://localhost list",
      "  holdfast --config application.properties show order:42",
      "  holdfast --config application.properties --manager payments deadlocks",
      "  HOLDFAST_URL=redis://localhost holdfast unlock order:42"
    })
public final class Main {
  private static final int HELP_WIDTH = 100;

  @Mixin final SettingsOptions settings = new SettingsOptions();

  @Option(
      names = "--json",
      scope = ScopeType.INHERIT,
      description = "Print JSON. Notices and errors go to standard error.")
  void json(boolean unused) {
    output.useJson();
  }

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  final Output output = new Output();

  private Main() {}

  public static void main(String[] arguments) {
    System.exit(new Main().run(arguments));
  }

  private int run(String[] arguments) {
    LibraryLog.silence();
    output.hideLogins(arguments);
    Mistakes mistakes = new Mistakes(output);
    CommandLine program =
        new CommandLine(this)
            // A lock's name may start with @.
            .setExpandAtFiles(false)
            .setOverwrittenOptionsAllowed(true)
            .setUsageHelpWidth(HELP_WIDTH)
            .setColorScheme(
                Help.defaultColorScheme(Terminal.hasColour() ? Help.Ansi.ON : Help.Ansi.OFF))
            .setParameterExceptionHandler(mistakes)
            .setExecutionExceptionHandler(mistakes);
    program
        .getCommandSpec()
        .version("holdfast " + Main.class.getPackage().getImplementationVersion());
    program.getCommandSpec().usageMessage().abbreviateSynopsis(true);
    for (CommandLine command : program.getSubcommands().values()) {
      command.getCommandSpec().usageMessage().abbreviateSynopsis(true);
    }
    int status = program.execute(arguments);
    output.flush();
    return status;
  }
}
