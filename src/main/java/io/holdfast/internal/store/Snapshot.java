package io.holdfast.internal.store;

import io.holdfast.LockInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** A lock as a store saw it at one moment. */
public record Snapshot(String name, List<Holding> holdings, int waiters) implements LockInfo {
  /** One hold. A key that Holdfast did not write appears as one exclusive hold with an empty id. */
  public record Holding(
      String id, String node, String thread, Instant since, Duration remaining, boolean exclusive)
      implements Holder {}

  @Override
  public List<Holder> holders() {
    return List.copyOf(holdings);
  }
}
