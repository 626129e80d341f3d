package io.holdfast.internal.store;

import java.util.List;

/**
 * What the clients of a store have reported of their blocked threads, for deadlock detection. The
 * store does not look into a report.
 *
 * @param now when they were read, in milliseconds of the store's clock
 */
public record WaitReports(long now, List<byte[]> reports) {
  /** How long the store keeps a report that is not replaced. */
  public static final long LIFE_MILLIS = 2_000;

  /** The room for all reports together. One that does not fit is left out. */
  public static final int ROOM_BYTES = 256 * 1024;

  /** Each report counts as this much longer than it is, which limits their number too. */
  public static final int OVERHEAD_BYTES = 1024;

  public static int roomFor(byte[] report) {
    return report.length + OVERHEAD_BYTES;
  }
}
