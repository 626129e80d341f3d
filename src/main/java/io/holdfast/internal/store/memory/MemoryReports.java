package io.holdfast.internal.store.memory;

import io.holdfast.internal.store.WaitReports;
import java.util.LinkedHashMap;
import java.util.Map;

/** Does what {@code reports.lua} does. The monitor of its {@link MemoryTable} guards it. */
final class MemoryReports {
  @SuppressWarnings("ArrayRecordComponent") // It is only passed on.
  private record Kept(long deadline, byte[] report) {}

  private final Map<String, Kept> byClient = new LinkedHashMap<>();

  WaitReports exchange(String client, byte[] report, long now) {
    byClient.remove(client);
    byClient.values().removeIf(kept -> kept.deadline() < now);
    int used =
        byClient.values().stream().mapToInt(kept -> WaitReports.roomFor(kept.report())).sum();
    if (report.length > 0 && used + WaitReports.roomFor(report) <= WaitReports.ROOM_BYTES) {
      byClient.put(client, new Kept(now + WaitReports.LIFE_MILLIS, report));
    }
    return new WaitReports(now, byClient.values().stream().map(Kept::report).toList());
  }
}
