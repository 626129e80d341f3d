package io.holdfast.simulation;

import java.util.List;
import java.util.random.RandomGenerator;

/** SplitMix64, written out so that no JDK can change what a seed means. */
final class Dice implements RandomGenerator {
  private long state;

  Dice(long seed) {
    state = mix(seed);
  }

  static long mix(long value) {
    long z = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
    z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
    return z ^ (z >>> 31);
  }

  /** Another generator, whose use leaves this one's sequence alone. */
  Dice split() {
    return new Dice(nextLong());
  }

  @Override
  public long nextLong() {
    state += 0x9e3779b97f4a7c15L;
    return mix(state);
  }

  @Override
  public long nextLong(long bound) {
    return (nextLong() >>> 1) % bound;
  }

  @Override
  public int nextInt(int bound) {
    return (int) nextLong(bound);
  }

  /** Both ends are included. */
  long between(long least, long most) {
    return least + nextLong(most - least + 1);
  }

  boolean oneIn(int times) {
    return nextInt(times) == 0;
  }

  long oneOf(long... choices) {
    return choices[nextInt(choices.length)];
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(nextInt(choices.size()));
  }
}
