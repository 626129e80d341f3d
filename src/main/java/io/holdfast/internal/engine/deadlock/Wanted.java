package io.holdfast.internal.engine.deadlock;

import io.holdfast.internal.store.Request;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The names for which threads are blocked while they hold some lock. Only a hold on such a name can
 * be part of a circle, so only those are reported.
 *
 * <p>It keeps hashes, to be small. A collision costs no more than a needless entry in a report.
 */
final class Wanted {
  private final Set<Integer> hashes = new LinkedHashSet<>();

  void add(String name, int limit) {
    hashes.add(name.hashCode());
    if (limit == Request.SHARED) {
      hashes.add(~name.hashCode());
    }
  }

  boolean byAnyone(String name) {
    return hashes.contains(name.hashCode());
  }

  boolean byReader(String name) {
    return hashes.contains(~name.hashCode());
  }

  /** In the order in which they were added. Changes write through. */
  Set<Integer> hashes() {
    return hashes;
  }
}
