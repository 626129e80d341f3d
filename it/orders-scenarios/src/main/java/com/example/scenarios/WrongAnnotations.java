package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

/** What every runtime must say about {@code com.example.wrong.Refunds}. */
public final class WrongAnnotations {
  private WrongAnnotations() {}

  public static void assertReportedIn(String log) {
    assertThat(log)
        .contains(
            "Holdfast found 2 problems:",
            "- @Locked on com.example.wrong.Refunds.refund(Order), value ="
                + " \"stock:#{order.article}\": com.example.orders.Order has no property 'article';"
                + " correct the name, or add getArticle(), article() or a public field",
            "- @Locked on com.example.wrong.Refunds.settle(), waitTime = \"soon\": 'soon' is not a"
                + " duration; write it like 500ms, 30s, 2 min, 1h or PT30S");
  }
}
