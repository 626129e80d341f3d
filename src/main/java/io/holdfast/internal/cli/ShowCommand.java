package io.holdfast.internal.cli;

import com.google.gson.JsonObject;
import io.holdfast.internal.cli.Output.Style;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.hold.SingleLock;
import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Snapshot;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Prints one lock's holders and queue. */
@Command(
    name = "show",
    description = {"Show one lock's holders and queue.", LockViews.WHAT_WAITERS_ARE},
    footer = {"", "Examples:", "  holdfast show order:42", "  holdfast show order:42 --json"})
final class ShowCommand extends StoreCommand {
  @Mixin final LockArgument argument = new LockArgument();

  @Override
  int run(DefaultLockManager manager, Output out) {
    SingleLock lock = argument.in(manager);
    List<Snapshot.Holding> holders = lock.holders();
    List<QueuedWaiter> queue = lock.queue();
    Snapshot seen = new Snapshot(lock.name(), holders, queue.size());
    if (out.isJson()) {
      JsonObject json = LockViews.detailedJson(seen);
      json.add("queue", LockViews.array(queue, ShowCommand::json));
      out.json(json);
      return Exit.OK;
    }

    if (LockViews.isForeign(seen)) {
      out.line(argument.describe(manager) + " " + LockViews.FOREIGN + ".");
    } else if (holders.isEmpty()) {
      out.line(argument.describe(manager) + " is free.");
    } else {
      out.line(
          argument.describe(manager) + " has " + LockViews.count(holders.size(), "holder") + ".");
      out.line("");
      LockViews.table(List.of(seen)).print(out);
    }
    if (!queue.isEmpty()) {
      out.line("");
      table(queue).print(out);
      out.line("");
      out.line(Style.FAINT, LockViews.WHAT_WAITERS_ARE);
    }
    return Exit.OK;
  }

  private static Table table(List<QueuedWaiter> queue) {
    Table table = new Table("PLACE", "WANTS", "NODE", "THREAD");
    int place = 0;
    for (QueuedWaiter waiter : queue) {
      table.add(
          Integer.toString(++place),
          LockViews.wants(waiter.limit()),
          waiter.owner().node(),
          waiter.owner().thread());
    }
    return table;
  }

  private static JsonObject json(QueuedWaiter waiter) {
    JsonObject json = LockViews.ownerJson(waiter.owner());
    json.addProperty("wants", LockViews.wants(waiter.limit()));
    return json;
  }
}
