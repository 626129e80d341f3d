package io.holdfast.internal.cli;

/** The program's exit statuses. */
final class Exit {
  static final int OK = 0;
  static final int FINDING = 1;
  static final int USAGE = 2;
  static final int UNREACHABLE = 3;

  /** A fault in the program itself, which a script must not take for a finding. */
  static final int BUG = 70;

  private Exit() {}
}
