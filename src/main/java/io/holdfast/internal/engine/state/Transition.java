package io.holdfast.internal.engine.state;

/** Holds a change of state to its class's table of transitions. */
final class Transition {
  private Transition() {}

  /** Returns the next state, or throws if it is not allowed. */
  static <S extends Enum<S>> S checked(S from, S to, boolean allowed) {
    if (!allowed) {
      throw new IllegalStateException(
          from.getDeclaringClass() + " went from " + from + " to " + to);
    }
    return to;
  }
}
