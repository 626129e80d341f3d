package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

/** What every runtime must say about {@code com.example.wrong.Refunds}. */
public final class WrongAnnotations {
  private WrongAnnotations() {}

  public static void assertReportedIn(String log) {
    assertThat(log).contains("article", "soon");
  }
}
