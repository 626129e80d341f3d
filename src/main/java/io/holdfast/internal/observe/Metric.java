package io.holdfast.internal.observe;

/** Every metric, under the one name it has in all libraries. */
enum Metric {
  WAIT("wait", Type.TIME, "Time from asking for a lock to the outcome"),
  HOLD("hold", Type.TIME, "Time from a grant to its release or loss"),
  WAITING("waiting", Type.LEVEL, "Acquisitions under way in this JVM"),
  HELD("held", Type.LEVEL, "Holds in this JVM"),
  BUSY("busy", Type.COUNT, "Waits that ended with the lock still busy"),
  UNAVAILABLE("unavailable", Type.COUNT, "Acquisitions that Redis did not answer, or refused"),
  LOST("lost", Type.COUNT, "Holds that ended before their owner released them"),
  RENEWAL_FAILURES("renewal.failures", Type.COUNT, "Renewals that Redis did not confirm");

  enum Type {
    /** Takes durations in nanoseconds. */
    TIME,
    /** Takes changes, up or down. */
    LEVEL,
    /** Takes increments. */
    COUNT
  }

  final String fullName;
  final Type type;
  final String description;

  Metric(String name, Type type, String description) {
    this.fullName = "holdfast.lock." + name;
    this.type = type;
    this.description = description;
  }
}
