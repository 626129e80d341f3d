package io.holdfast.internal.engine.state;

import io.holdfast.internal.engine.state.Effects.Timer;
import io.holdfast.internal.store.Owner;

/** What all parts of one {@link LockState} use: the time of the present step, and its effects. */
final class Context {
  final String name;
  final Environment environment;
  final Timing timing;
  final Effects effects;

  private long now;

  Context(String name, Environment environment, Effects effects) {
    this.name = name;
    this.environment = environment;
    this.effects = effects;
    timing = environment.timing();
  }

  void beginStep(long time) {
    now = time;
  }

  long now() {
    return now;
  }

  Timer after(long nanos, Runnable decision) {
    return effects.setTimer(now + nanos, decision);
  }

  Owner owner(Waiter waiter) {
    return new Owner(environment.node(), waiter.callWait().thread());
  }

  /** Between half of the time and all of it, so that managers do not retry in step. */
  long jitter(long nanos) {
    return nanos / 2 + environment.random().applyAsLong(nanos / 2 + 1);
  }

  /** The pause after failures in a row. The first needs none: it may be a stale connection. */
  long backOff(int failures, long longest) {
    return failures <= 1
        ? 0
        : jitter(Math.min(longest, Timing.MILLI << Math.min(failures + 2, 20)));
  }

  /** Returns the next state, or throws if the table of transitions does not allow it. */
  static <S extends Enum<S>> S transition(S from, S to, boolean allowed) {
    if (!allowed) {
      throw new IllegalStateException(
          from.getDeclaringClass() + " went from " + from + " to " + to);
    }
    return to;
  }
}
