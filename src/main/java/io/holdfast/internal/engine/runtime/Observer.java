package io.holdfast.internal.engine.runtime;

import io.holdfast.LockLost;

/**
 * Is told what happens to locks, for metrics and traces: on the thread of the call that it is
 * about, or through {@link Observations}. It never throws.
 */
public interface Observer {
  /** Observes nothing. */
  Observer NONE =
      new Observer() {
        @Override
        public Probe begin(String label, String kind) {
          return Probe.NONE;
        }

        @Override
        public void renewalFailed(String label) {}
      };

  /**
   * An acquisition other than a re-entry starts. Called on the caller's thread.
   *
   * @param label the name's template, or empty for a lock that was taken through the API
   * @param kind {@code lock}, {@code fair}, {@code read}, {@code semaphore}, {@code multi}, {@code
   *     leader} or {@code reservation}
   */
  Probe begin(String label, String kind);

  void renewalFailed(String label);

  /**
   * Follows one acquisition. It hears one of {@code granted}, {@code busy}, {@code unavailable} and
   * {@code abandoned}; and after {@code granted}, one of {@code lost} and {@code released}.
   */
  interface Probe {
    Probe NONE = new Probe() {};

    default void granted() {}

    default void busy() {}

    default void unavailable() {}

    /** The wait was interrupted, cancelled or refused as a misuse. */
    default void abandoned() {}

    default void lost(LockLost.Reason reason) {}

    default void released() {}
  }
}
