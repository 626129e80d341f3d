package io.holdfast;

import jakarta.ejb.ApplicationException;

/**
 * The wait ended while someone else held the lock. The message says how long the caller waited, who
 * holds the lock and since when. Over HTTP this is usually a 409.
 */
@ApplicationException(rollback = true)
public class LockBusyException extends LockException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception for the named lock. */
  public LockBusyException(String lockName, String message) {
    super(lockName, message);
  }
}
