package io.holdfast.it.faults.history;

/** Something in a history that a perfect lock would have prevented. */
public record Anomaly(Kind kind, long at, String detail) {
  public enum Kind {
    /** A hold was valid beside others that should have kept it out. */
    OVERLAP,
    /** An exclusive hold's token was not above that of every hold before it. */
    TOKEN_ORDER,
    /** A write replaced an update that its writer had not read, where tokens are not checked. */
    LOST_UNCHECKED,
    /** The same, at the counter that checks tokens. */
    LOST_CHECKED,
    /** A lock was not granted again after a fault. */
    STUCK;

    /** Whether this fails the run when it happens under a fault of the given sort. */
    boolean forbidden(boolean keepsWrites) {
      return switch (this) {
        case OVERLAP, TOKEN_ORDER -> keepsWrites;
        case LOST_CHECKED, STUCK -> true;
        case LOST_UNCHECKED -> false;
      };
    }
  }
}
