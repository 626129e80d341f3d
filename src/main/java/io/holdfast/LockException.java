package io.holdfast;

import jakarta.ejb.ApplicationException;
import org.jspecify.annotations.Nullable;

/**
 * A lock was {@linkplain LockBusyException busy}, {@linkplain LockUnavailableException unavailable}
 * or {@linkplain LockLostException lost}. One is never reported as another.
 *
 * <p>It is an EJB application exception, so that it rolls the transaction back and reaches the
 * caller as the same type in every container.
 *
 * <p>Without the EJB API on the class path these exceptions work the same, but {@code javac
 * -Xlint:all} warns about the annotation. {@code -Xlint:all,-classfile} does not.
 */
@ApplicationException(rollback = true)
public abstract class LockException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String lockName;

  LockException(String lockName, String message) {
    super(message);
    this.lockName = lockName;
  }

  LockException(String lockName, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.lockName = lockName;
  }

  /**
   * Returns the name of the lock concerned. For {@link LockManager#list} it is the prefix, and it
   * is empty if the failure concerns no lock.
   */
  public String lockName() {
    return lockName;
  }
}
