package io.holdfast.internal.cli;

import io.holdfast.LockUnavailableException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.IExecutionExceptionHandler;
import picocli.CommandLine.IParameterExceptionHandler;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Turns failures into a message and an exit status. Picocli's own messages are never shown: they
 * quote the arguments, and a misplaced one may be a password.
 */
record Mistakes(Output out) implements IParameterExceptionHandler, IExecutionExceptionHandler {
  private static final Pattern OPTION_NAME = Pattern.compile("--[a-zA-Z-]{1,20}(?==|$)|-[a-zA-Z]");

  @Override
  public int handleParseException(ParameterException mistake, String[] arguments) {
    CommandLine command = mistake.getCommandLine();
    if (arguments.length == 0) {
      command.usage(command.getErr());
    } else {
      out.error(
          "%s. See '%s --help'"
              .formatted(describe(mistake, arguments), command.getCommandSpec().qualifiedName()));
    }
    return Exit.USAGE;
  }

  @Override
  public int handleExecutionException(Exception failure, CommandLine command, ParseResult parsed) {
    if (failure instanceof IllegalArgumentException) {
      String.valueOf(failure.getMessage()).lines().forEach(out::error);
      return Exit.USAGE;
    }
    if (failure instanceof LockUnavailableException) {
      out.error(String.valueOf(failure.getMessage()));
      return Exit.UNREACHABLE;
    }
    failure.printStackTrace(command.getErr());
    command.getErr().flush();
    return Exit.BUG;
  }

  private static String describe(ParameterException mistake, String[] arguments) {
    if (mistake instanceof UnmatchedArgumentException unmatched) {
      return describeUnmatched(unmatched, arguments);
    }
    if (mistake instanceof MissingParameterException missing) {
      ArgSpec first = missing.getMissing().get(0);
      return first.isOption()
          ? name(first) + " needs a value"
          : name(first) + " is missing; put -- before one that starts with -";
    }
    ArgSpec argument = mistake.getArgSpec();
    if (argument == null) {
      return mistake.getCommandLine().getSubcommands().isEmpty()
          ? "The arguments cannot be read"
          : "Name a command: " + commands(mistake);
    }
    return argument.type() == int.class
        ? name(argument) + " takes a whole number, up to " + Integer.MAX_VALUE
        : name(argument) + " does not take that value";
  }

  private static String describeUnmatched(UnmatchedArgumentException mistake, String[] arguments) {
    String first = mistake.getUnmatched().get(0);
    Matcher option = OPTION_NAME.matcher(first);
    if (option.lookingAt()) {
      return "Unknown option '" + option.group() + "'" + hint(option.group(), mistake);
    }
    if (first.contains("://")) {
      return "A URL needs --url before it";
    }
    if (mistake.getCommandLine().getSubcommands().isEmpty()) {
      return "Too many arguments; quote a name with spaces, and put -- before one that starts with -";
    }
    // Anywhere else, it could be the rest of a password with a space in it.
    boolean harmless = first.equals(arguments[0]) && first.matches("[a-zA-Z-]{1,20}");
    return "Unknown command%s; the commands are %s"
        .formatted(harmless ? " '" + first + "'" : "", commands(mistake));
  }

  private static String hint(String option, UnmatchedArgumentException mistake) {
    if (List.of("--password", "--pass", "-a").contains(option)) {
      return "; set the variable HOLDFAST_PASSWORD";
    }
    if (option.equals("--prefix")) {
      return "; for the key prefix, write --set prefix=...";
    }
    List<String> similar = mistake.getSuggestions();
    return similar.isEmpty() ? "" : "; similar: " + String.join(", ", similar);
  }

  private static String commands(ParameterException mistake) {
    return String.join(", ", mistake.getCommandLine().getSubcommands().keySet());
  }

  private static String name(ArgSpec argument) {
    return argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel();
  }
}
