package io.holdfast.simulation;

import io.holdfast.internal.engine.deadlock.Circle;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Request;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Reads a circle back from a warning or an exception, as the person on call would. */
final class CircleText {
  /** Stands for any semaphore's count, which the text does not give. */
  static final int PERMIT = 2;

  private static final String THREAD = "(\\w+) \\(thread ([\\w.-]+)\\)";
  private static final Pattern LINK =
      Pattern.compile(
          THREAD
              + " waits for (lock|read lock|a permit of) '(\\w+)', "
              + "(held by|behind the queued writer) "
              + THREAD);

  private CircleText() {}

  static List<Circle.Link> parse(String text) {
    return LINK.matcher(text).results().map(CircleText::link).toList();
  }

  private static Circle.Link link(MatchResult found) {
    int limit =
        switch (found.group(3)) {
          case "lock" -> Request.EXCLUSIVE;
          case "read lock" -> Request.SHARED;
          default -> PERMIT;
        };
    return new Circle.Link(
        new Owner(found.group(1), found.group(2)),
        found.group(4),
        limit,
        new Owner(found.group(6), found.group(7)),
        found.group(5).startsWith("behind"));
  }
}
