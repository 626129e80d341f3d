package io.holdfast.simulation;

import java.util.List;

/** A {@link Nester}'s blocking call, and what that caller holds meanwhile. */
final class Blocked {
  final Call call;
  final Node node;
  final List<Held> holds;

  /** Whether it is a {@code try…} method or {@code SKIP}, which must wait its time. */
  final boolean trying;

  /** The members that a thread's multi-lock had taken when the thread last parked. */
  List<Lease> members = List.of();

  /** Whether {@link #members} says all that the call has taken. A handle's members do not show. */
  final boolean showsMembers;

  long endedAt = Time.NEVER;

  /** Whether its wait, should it run out now, has to end with {@code LockDeadlockException}. */
  boolean mustNameDeadlock;

  Blocked(Call call, List<Held> holds, boolean trying, boolean showsMembers) {
    this.call = call;
    this.holds = List.copyOf(holds);
    this.trying = trying;
    this.showsMembers = showsMembers;
    node = call.node;
  }

  boolean isRefusable() {
    return !trying && node.config.refuses();
  }

  /** From when the detector may take an interest in it. */
  long longFrom() {
    return call.start + node.clock.timeFor(Time.SECOND);
  }

  /** The names that it has yet to take, in the order in which it takes them. */
  List<String> missing() {
    List<String> names = call.wish.names();
    if (names.size() == 1) {
      return names;
    }
    return names.stream()
        .filter(name -> members.stream().noneMatch(member -> member.name.equals(name)))
        .sorted()
        .toList();
  }

  @Override
  public String toString() {
    return call.toString();
  }
}
