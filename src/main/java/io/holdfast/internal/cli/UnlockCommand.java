package io.holdfast.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.hold.SingleLock;
import io.holdfast.internal.store.Snapshot;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Removes the holders that it has shown, by their ids, so that a successor is safe. */
@Command(
    name = "unlock",
    description = {
      "Show a lock's holders, ask, and remove just those.",
      "A holder that is alive loses the lock, but its code may run on beside the next holder's.",
      "The exit status is 1 if nothing was unlocked."
    },
    footer = {"", "Examples:", "  holdfast unlock order:42", "  holdfast unlock order:42 --yes"})
final class UnlockCommand extends StoreCommand {
  @Mixin final LockArgument argument = new LockArgument();

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask. Needed when there is no terminal.")
  boolean yes;

  @Override
  int run(DefaultLockManager manager, Output out) throws IOException {
    SingleLock lock = argument.in(manager);
    Snapshot seen = lock.inspect();
    boolean unlocked = unlock(lock, seen, argument.describe(manager), out);
    if (out.isJson()) {
      JsonObject json = LockViews.detailedJson(seen);
      json.addProperty("unlocked", unlocked);
      out.json(json);
    }
    return unlocked ? Exit.OK : Exit.FINDING;
  }

  private boolean unlock(SingleLock lock, Snapshot seen, String subject, Output out)
      throws IOException {
    int holders = seen.holdings().size();
    if (holders == 0 || LockViews.isForeign(seen)) {
      out.line(
          subject
              + " "
              + (holders == 0 ? "is free" : LockViews.FOREIGN)
              + ". Nothing was unlocked.");
      return false;
    }
    if (!yes || !out.isJson()) {
      out.line(subject + " has " + LockViews.count(holders, "holder") + ".");
      out.line("");
      LockViews.table(List.of(seen)).print(out);
      out.line("");
    }
    if (!yes && !confirm(holders, out)) {
      out.line("Nothing was unlocked.");
      return false;
    }
    if (!lock.evict(seen.holdings())) {
      out.line("Nothing was unlocked: what was shown has ended, and any later holder is kept.");
      return false;
    }
    if (!out.isJson()) {
      out.line(
          holders == 1 ? "Unlocked: that holder is gone." : "Unlocked: those holders are gone.");
    }
    return true;
  }

  private static boolean confirm(int holders, Output out) throws IOException {
    if (!Terminal.isPresent()) {
      throw new IllegalArgumentException(
          "Nothing was unlocked, as there is no terminal to ask on. Pass --yes");
    }
    out.line("A holder that is alive loses the lock, but its code may run on.");
    out.prompt("Remove " + (holders == 1 ? "this holder" : "these holders") + "? [y/N] ");
    String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    return answer != null && answer.strip().matches("(?i)y|yes");
  }
}
