package io.holdfast.internal.cli;

import io.holdfast.LockInfo;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.cli.Output.Style;
import io.holdfast.internal.config.Durations;
import io.holdfast.internal.engine.DefaultLockManager;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints the locks again and again. It fails only if the first reading does. */
@Command(
    name = "watch",
    description = {
      "List the locks again and again, until Ctrl-C.",
      "With --json, each refresh is one array on a line of its own.",
      LockViews.WHAT_WAITERS_ARE
    },
    footer = {"", "Examples:", "  holdfast watch", "  holdfast watch order: --interval 5s"})
final class WatchCommand extends StoreCommand {
  private static final Duration SHORTEST = Duration.ofMillis(100);
  private static final Duration LONGEST = Duration.ofHours(24);

  @Mixin final Listing listing = new Listing();

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      description = "The pause between readings. Default: 1s.")
  String interval = "1s";

  @Override
  int run(DefaultLockManager manager, Output out) throws InterruptedException {
    Duration pause = pause();
    refresh(manager, out);
    while (!out.isClosed()) {
      Thread.sleep(pause.toMillis());
      try {
        refresh(manager, out);
      } catch (LockUnavailableException outage) {
        begin(out);
        out.error(outage.getMessage() + ". Trying again");
      }
    }
    return Exit.OK;
  }

  private void refresh(DefaultLockManager manager, Output out) {
    List<LockInfo> locks = listing.read(manager);
    begin(out);
    listing.print(locks, manager, out);
  }

  private static void begin(Output out) {
    if (out.isJson()) {
      return;
    }
    if (Terminal.canRedraw()) {
      out.clearScreen();
    } else {
      out.line("");
    }
    out.line(Style.FAINT, Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
  }

  private Duration pause() {
    Duration pause;
    try {
      pause = Durations.parseWait(interval);
    } catch (IllegalArgumentException unreadable) {
      throw new IllegalArgumentException("--interval: " + unreadable.getMessage(), unreadable);
    }
    if (pause.compareTo(SHORTEST) < 0 || pause.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException("--interval must be from 100ms to 24h");
    }
    return pause;
  }
}
