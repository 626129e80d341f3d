package io.holdfast.internal.cli;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.holdfast.internal.cli.Output.Style;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.deadlock.Circle;
import java.util.List;
import picocli.CommandLine.Command;

/** Prints the circles of waits that the nodes' reports show. */
@Command(
    name = "deadlocks",
    description = {
      "Show the threads that wait for each other's locks in a cycle.",
      "A deadlock shows about 2 s after it forms. Nodes with holdfast.deadlocks=off report nothing.",
      "The exit status is 1 if there is one."
    },
    footer = {"", "Examples:", "  holdfast deadlocks", "  holdfast deadlocks --json"})
final class DeadlocksCommand extends StoreCommand {
  @Override
  int run(DefaultLockManager manager, Output out) {
    List<Circle> circles = manager.deadlocks();
    if (out.isJson()) {
      out.json(LockViews.array(circles, DeadlocksCommand::json));
    } else if (circles.isEmpty()) {
      out.line("No deadlocks " + where(manager) + ".");
    } else {
      for (Circle circle : circles) {
        out.line(
            Style.RED, "Deadlock of " + LockViews.count(circle.links().size(), "thread") + ":");
        circle.lines().forEach(line -> out.line("  " + line));
        out.line("");
      }
      out.line(LockViews.count(circles.size(), "deadlock") + " " + where(manager) + ".");
      out.line("To end one, stop one of its nodes, or free one of its locks with 'unlock'.");
    }
    return circles.isEmpty() ? Exit.OK : Exit.FINDING;
  }

  private static JsonObject json(Circle circle) {
    JsonArray locks = new JsonArray();
    circle.locks().forEach(locks::add);
    JsonObject json = new JsonObject();
    json.add("locks", locks);
    json.add("waits", LockViews.array(circle.links(), DeadlocksCommand::linkJson));
    return json;
  }

  private static JsonObject linkJson(Circle.Link link) {
    JsonObject json = LockViews.ownerJson(link.waiter());
    json.addProperty("lock", link.lock());
    json.addProperty("wants", LockViews.wants(link.limit()));
    json.add("blocker", LockViews.ownerJson(link.blocker()));
    json.addProperty("behindWriter", link.behindWriter());
    return json;
  }
}
