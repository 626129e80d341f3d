package io.holdfast.simulation;

import io.holdfast.Leadership;

/** One call of {@code lead} and all that follows from it, as the checks know it. */
final class Candidacy {
  final Node node;
  final String who;
  final Wish wish;

  Leadership leadership;

  /** Stands for its present wait. It starts with {@code lead}, or when the task last ended. */
  Call waiting;

  long closedAt = Time.NEVER;

  /** How long it should pause after the task's last run. Zero before the first. */
  long pause;

  /** Since when every run of the task has failed. */
  long failingSince = Time.NEVER;

  Candidacy(World world, Node node, String who, Wish wish) {
    this.node = node;
    this.who = who;
    this.wish = wish;
    startWaiting(world);
  }

  void startWaiting(World world) {
    waiting = new Call(world, node, who, "lead", wish, 0);
  }

  /** When it was closed, or its manager began to shut down. */
  long steppedDownAt() {
    return Math.min(closedAt, node.stoppingSince);
  }

  boolean isOpen() {
    return steppedDownAt() == Time.NEVER && !node.hasCrashed();
  }
}
