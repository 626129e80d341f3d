package io.holdfast.bench;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;

/** Measures the live heap of this JVM. */
final class Heap {
  private Heap() {}

  /** What a full collection leaves, without what other threads have allocated since. */
  static long liveBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }
}
