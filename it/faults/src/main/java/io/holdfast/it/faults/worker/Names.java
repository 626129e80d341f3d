package io.holdfast.it.faults.worker;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The names of the locks that workers take. */
public final class Names {
  static final String PLAIN = "plain";
  static final String FAIR = "fair";
  static final String READ_WRITE = "read-write";
  static final String SEMAPHORE = "semaphore";
  static final List<String> MEMBERS = List.of("member-a", "member-b", "member-c");

  /** Taken in every exclusive way. */
  public static final String MIXED = "mixed";

  /** Held for up to two leases, so the wait for its next grant says nothing about a fault. */
  public static final String LONG = "long";

  /** The locks that all workers want, and hold only briefly. */
  public static List<String> contended(Map<String, String> settings) {
    List<String> names = new ArrayList<>(List.of(PLAIN, READ_WRITE, MIXED));
    names.addAll(MEMBERS);
    if (hasQueues(settings)) {
      names.addAll(List.of(FAIR, SEMAPHORE));
    }
    return names;
  }

  /** The lock that only this worker takes. */
  public static String own(String worker) {
    return "own-" + worker;
  }

  static boolean hasQueues(Map<String, String> settings) {
    return !"redlock".equals(settings.get("holdfast.topology"));
  }

  private Names() {}
}
