package io.holdfast.internal.engine.deadlock;

import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.text.Text;
import java.util.List;

/** Threads that each wait for the next, and the last for the first. */
public record Circle(List<Link> links) {
  private static final int MOST_LINKS_IN_A_LINE = 16;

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

  /** The sentences in one line, for a warning or an exception. */
  String text() {
    int shown = Math.min(links.size(), MOST_LINKS_IN_A_LINE);
    String rest = shown < links.size() ? "; and " + (links.size() - shown) + " more" : "";
    return String.join("; ", lines().subList(0, shown)) + rest;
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
