package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

/** What every runtime must say about the probes that are wrong on purpose. */
public final class WrongAnnotations {
  private WrongAnnotations() {}

  public static void assertReportedIn(String log) {
    assertThat(log)
        .contains(
            "Holdfast found 5 problems:",
            "- @Leader on com.example.wrong.Refunds.payOut(Order), parameters: only the hold can be"
                + " passed; take one io.holdfast.Hold, or nothing",
            "- @Locked on com.example.wrong.Refunds.refund(Order), value ="
                + " \"stock:#{order.article}\": com.example.orders.Order has no property 'article';"
                + " correct the name, or add getArticle(), article() or a public field",
            "- @Locked on com.example.wrong.Refunds.settle(), waitTime = \"soon\": 'soon' is not a"
                + " duration; write it like 500ms, 30s, 2 min, 1h or PT30S",
            "- @Fenced on com.example.wrong.Refunds.approve(): no @Locked applies there, so there is"
                + " no token to record; add @Locked, or remove @Fenced",
            "- @Fenced on com.example.wrong.Refunds.audit(): a read lock cannot be fenced");
  }

  public static void assertUnknownDataSourceReportedIn(String log) {
    assertThat(log)
        .contains(
            "@Fenced on com.example.unresolved.Invoices.cancel()",
            "'jdbc/nowhere' is neither the bean name nor the JNDI name of a DataSource");
  }

  public static void assertUnconfiguredReportedIn(String log) {
    assertThat(log)
        .contains(
            "@Fenced on com.example.unconfigured.Reminders.write()",
            "there is no data source",
            "@UseLockManager on com.example.unconfigured.Reminders.send()",
            "holdfast.managers.nobody.url",
            "StatefulLeaderEjb.lead(): a stateful EJB belongs to one client",
            "HiddenLeaderEjb.lead(): no local view of the EJB has this method");
  }
}
