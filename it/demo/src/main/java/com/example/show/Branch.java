package com.example.show;

/** The bank's two branches, whose transfers differ only in {@code @Fenced}. No money leaves one. */
enum Branch {
  UNFENCED(100),
  FENCED(200);

  static final int ACCOUNTS = 8;

  private final int first;

  Branch(int first) {
    this.first = first;
  }

  /** The lowest id of its accounts. */
  int first() {
    return first;
  }

  int last() {
    return first + ACCOUNTS - 1;
  }
}
