package io.holdfast.internal.engine.deadlock;

import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.text.Text;
import java.util.List;

/** Threads that each wait for the next, and the last for the first. */
public record Circle(List<Link> links) {
  /**
   * One thread's wait.
   *
   * @param limit what it asks for, as in {@link Request}
   * @param blocker holds the lock, or if {@code behindWriter} is queued for it ahead of the waiter
   */
  public record Link(Owner waiter, String lock, int limit, Owner blocker, boolean behindWriter) {}

  /** The names of the locks, each once, starting with the first link's. */
  public List<String> locks() {
    return links.stream().map(Link::lock).distinct().toList();
  }

  /** One printable sentence for each link. */
  public List<String> lines() {
    return links.stream().map(Circle::describe).toList();
  }

  /** All the sentences in one line. */
  String text() {
    return String.join("; ", lines());
  }

  private static String describe(Link link) {
    String what =
        switch (link.limit()) {
          case Request.EXCLUSIVE -> "lock";
          case Request.SHARED -> "read lock";
          default -> "a permit of";
        };
    String relation = link.behindWriter() ? "behind the queued writer" : "held by";
    return Text.printable(
        "%s waits for %s '%s', %s %s"
            .formatted(
                describe(link.waiter()), what, link.lock(), relation, describe(link.blocker())));
  }

  private static String describe(Owner owner) {
    return owner.node() + " (thread " + owner.thread() + ")";
  }
}
