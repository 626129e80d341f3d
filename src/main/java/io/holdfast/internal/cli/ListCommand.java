package io.holdfast.internal.cli;

import io.holdfast.internal.engine.DefaultLockManager;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Prints the locks once. */
@Command(
    name = "list",
    description = {
      "List the locks that are held or waited for.",
      LockViews.WHAT_WAITERS_ARE,
    },
    footer = {
      "",
      "Examples:",
      "  holdfast list",
      "  holdfast list order: --limit 50",
      "  holdfast list --json | jq -r '.[] | select(.waiters > 0) | .name'"
    })
final class ListCommand extends StoreCommand {
  @Mixin final Listing listing = new Listing();

  @Override
  int run(DefaultLockManager manager, Output out) {
    listing.print(listing.read(manager), manager, out);
    return Exit.OK;
  }
}
