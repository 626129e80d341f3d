package io.holdfast;

import jakarta.ejb.ApplicationException;
import org.jspecify.annotations.Nullable;

/**
 * Redis gave no answer in time or refused the request, or the manager is closed. It says nothing
 * about whether anyone holds the lock. Over HTTP this is usually a 503.
 */
@ApplicationException(rollback = true)
public class LockUnavailableException extends LockException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception for the named lock. */
  public LockUnavailableException(String lockName, String message) {
    super(lockName, message);
  }

  /** Creates the exception for the named lock, with the last failure as its cause. */
  public LockUnavailableException(String lockName, String message, @Nullable Throwable cause) {
    super(lockName, message, cause);
  }
}
