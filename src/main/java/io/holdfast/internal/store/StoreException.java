package io.holdfast.internal.store;

import org.jspecify.annotations.Nullable;

/** A store gave no answer, or refused. Neither the message nor the cause carries a secret. */
public final class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What is known about the failed operation. */
  public enum Kind {
    /** It may have run, or may still run. */
    UNKNOWN,
    /** It ran and was answered, but the answer does not count: too few replicas have it. */
    UNCONFIRMED,
    /** It did not run and never will, but another try may succeed. */
    NOT_RUN,
    /** It did not run, and trying again is pointless: a wrong password, certificate or right. */
    REFUSED,
    /** It may have run, and trying again is pointless: say, {@code WAIT} is not allowed. */
    REFUSED_MIDWAY
  }

  private final Kind kind;

  public StoreException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /** The failure behind a future's exception. Anything unforeseen has an unknown outcome. */
  public static StoreException of(Throwable failure) {
    for (Throwable t = failure; t != null; t = t.getCause()) {
      if (t instanceof StoreException known) {
        return known;
      }
    }
    return new StoreException(Kind.UNKNOWN, failure.toString(), failure);
  }

  public Kind kind() {
    return kind;
  }

  public boolean mayHaveRun() {
    return kind != Kind.NOT_RUN && kind != Kind.REFUSED;
  }

  /** Whether the request may yet arrive. */
  public boolean mayStillRun() {
    return kind == Kind.UNKNOWN;
  }

  /** Whether the store may not have answered at all. */
  public boolean mayBeOutage() {
    return kind == Kind.UNKNOWN || kind == Kind.NOT_RUN;
  }

  public boolean worthRetrying() {
    return kind != Kind.REFUSED && kind != Kind.REFUSED_MIDWAY;
  }
}
