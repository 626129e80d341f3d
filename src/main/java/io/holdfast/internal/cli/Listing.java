package io.holdfast.internal.cli;

import io.holdfast.LockInfo;
import io.holdfast.internal.cli.Output.Style;
import io.holdfast.internal.engine.DefaultLockManager;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments and the output that {@code list} and {@code watch} share. */
final class Listing {
  @Parameters(
      arity = "0..1",
      paramLabel = "PREFIX",
      description = "Only the locks whose names start with this plain text.")
  String prefix = "";

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The most locks to show. Default: 1000.")
  int limit = 1_000;

  /** Reads one lock more than the limit, to tell a cut list from one that just fits. */
  List<LockInfo> read(DefaultLockManager manager) {
    if (limit < 1) {
      throw new IllegalArgumentException("--limit must be at least 1");
    }
    return manager.list(Arguments.checkDecoded(prefix), Math.min(limit, Integer.MAX_VALUE - 1) + 1);
  }

  void print(List<LockInfo> found, DefaultLockManager manager, Output out) {
    List<LockInfo> shown = found.subList(0, Math.min(limit, found.size()));
    String which =
        (prefix.isEmpty() ? " " : " starting with '" + Output.withoutCredentials(prefix) + "' ")
            + StoreCommand.where(manager);
    if (out.isJson()) {
      out.json(LockViews.array(shown, LockViews::json));
    } else if (shown.isEmpty()) {
      out.line("No locks" + which + ".");
    } else {
      LockViews.table(shown).print(out);
      out.line("");
      out.line(Style.FAINT, LockViews.count(shown.size(), "lock") + which + ".");
      if (shown.stream().anyMatch(lock -> lock.waiters() > 0)) {
        out.line(Style.FAINT, LockViews.WHAT_WAITERS_ARE);
      }
    }
    if (found.size() > limit) {
      out.line(
          Style.YELLOW,
          "The list is cut at %s, and there are more. Raise --limit, or give a longer PREFIX."
              .formatted(LockViews.count(limit, "lock")));
    }
  }
}
