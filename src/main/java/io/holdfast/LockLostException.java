package io.holdfast;

import io.holdfast.internal.text.Text;
import jakarta.ejb.ApplicationException;

/**
 * The hold ended before its owner released it, so someone else may have had the lock while the
 * owner's work was still running.
 */
@ApplicationException(rollback = true)
public class LockLostException extends LockException {
  private static final long serialVersionUID = 1L;

  private final LockLost.Reason reason;

  /** Creates the exception, with a message that names the lock and explains the reason. */
  public LockLostException(String lockName, LockLost.Reason reason) {
    super(
        lockName,
        "Lock '" + Text.printable(lockName) + "' was lost (" + reason + "): " + explain(reason));
    this.reason = reason;
  }

  /** Returns why the hold ended. */
  public LockLost.Reason reason() {
    return reason;
  }

  private static String explain(LockLost.Reason reason) {
    return switch (reason) {
      case EXPIRED -> "its lease ran out before it was released";
      case REMOVED -> "it was forced open or deleted, or Redis lost its data";
      case UNREACHABLE -> "Redis confirmed no renewal before its lease ran out";
      case SHUTDOWN -> "the lock manager closed while it was held, or a leader stepped down";
    };
  }
}
