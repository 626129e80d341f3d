package io.holdfast.internal.cli;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.Managers;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.runtime.Host;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParentCommand;

/** A command that works on Redis, through a lock manager with the user's settings. */
abstract class StoreCommand implements Callable<Integer> {
  @ParentCommand @Nullable Main main;

  /**
   * Does the work. {@link Mistakes} reports an {@link IllegalArgumentException} as a usage error,
   * and a {@link io.holdfast.LockUnavailableException} as a Redis that cannot be reached.
   *
   * @return one of the statuses in {@link Exit}
   */
  abstract int run(DefaultLockManager manager, Output out) throws IOException, InterruptedException;

  @Override
  public final Integer call() throws IOException, InterruptedException {
    Main program = requireNonNull(main);
    Output out = program.output;
    try (DefaultLockManager manager = Managers.create(program.settings.read(out), Host.plain())) {
      int status = run(manager, out);
      out.flush();
      return status;
    }
  }

  /** Which locks the manager sees, so that a wrong address or prefix is noticed. */
  static String where(DefaultLockManager manager) {
    String prefix = manager.settings().prefix();
    return "at "
        + manager.address()
        + (prefix.isEmpty() ? " (no key prefix)" : " (key prefix '" + prefix + "')");
  }
}
