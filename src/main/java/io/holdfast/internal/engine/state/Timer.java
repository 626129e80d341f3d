package io.holdfast.internal.engine.state;

/** A timer that the state machine has set. Once cancelled, its decision never runs. */
public interface Timer {
  Timer NONE = () -> {};

  void cancel();
}
