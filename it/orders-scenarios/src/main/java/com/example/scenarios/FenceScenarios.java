package com.example.scenarios;

import static com.example.scenarios.TransactionScenarios.LOST;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Server.Reply;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code @Fenced} and {@code Hold.fence} with the runtime's transactions and pools. */
public interface FenceScenarios extends Scenarios {
  String ILLEGAL_STATE = "java.lang.IllegalStateException";

  default List<Fence> fences() {
    return List.of(
        new Fence("fenced/default", Fence.MAIN),
        new Fence("fenced/bean-name", Fence.ARCHIVE),
        new Fence("fenced/code-jta", Fence.MAIN),
        new Fence("fenced/code-jdbc", Fence.MAIN));
  }

  /** The probes that fence one name in a transaction, and again in a {@code REQUIRES_NEW} one. */
  default List<String> nestedFences() {
    return List.of("fenced/nested");
  }

  @ParameterizedTest
  @MethodSource("fences")
  default void eachHoldersTokenIsRecordedInTheChosenDataSource(Fence fence) throws Exception {
    String name = fleet().newCounter();

    for (int holder = 0; holder < 2; holder++) {
      assertThat(call(fence.probe(), name)).isEqualTo(Reply.OK);

      assertThat(fence.table().token(fleet().database, name))
          .isEqualTo(Long.parseLong(fleet().note(name + ".token")));
    }
  }

  @ParameterizedTest
  @MethodSource("fences")
  default void aStaleTokenIsRefusedBeforeTheBody(Fence fence) throws Exception {
    String name = fleet().newCounter();
    fence.table().overtake(fleet().database, name);

    assertThat(call(fence.probe(), name).body()).startsWith(LOST);

    assertNotRunAndFree(name);
    assertThat(fence.table().token(fleet().database, name)).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  default void aStaleTokenRollsBackACallerThatCatchesTheException() throws Exception {
    String name = fleet().newCounter();
    assertThat(call("fenced/heedless-caller", name)).isEqualTo(Reply.OK);
    assertThat(fleet().counter(name)).isEqualTo(1);
    String stale = fleet().newCounter();
    Fence.MAIN.overtake(fleet().database, stale);

    call("fenced/heedless-caller", stale);

    assertThat(fleet().note(stale + ".caught")).isEqualTo("REMOVED");
    assertThat(fleet().counter(stale)).isZero();
    assertNotRunAndFree(stale);
  }

  @ParameterizedTest
  @MethodSource("nestedFences")
  default void aNewTransactionDoesNotWaitForTheOneThatItSuspended(String probe) throws Exception {
    String name = fleet().newCounter();

    assertThat(call(probe, name).body()).contains(ILLEGAL_STATE, "suspended");

    assertNotRunAndFree(name);
    assertThat(Fence.MAIN.token(fleet().database, name)).isZero();
  }

  @Test
  default void aFencedMethodNeedsATransaction() throws Exception {
    String name = fleet().newCounter();

    assertThat(call("fenced/no-transaction", name).body())
        .startsWith(ILLEGAL_STATE)
        .contains("transaction");

    assertNotRunAndFree(name);
  }

  @Test
  default void aConnectionInAutoCommitModeIsRefused() throws Exception {
    String name = fleet().newCounter();

    assertThat(call("fenced/auto-commit", name).body())
        .startsWith(ILLEGAL_STATE)
        .contains("auto-commit");

    assertThat(Fence.MAIN.token(fleet().database, name)).isZero();
  }

  /** Gives up well before a wait for a row would end. */
  private Reply call(String probe, String name) throws Exception {
    return fleet().a.post("probes/" + probe + "/" + name).get(20, SECONDS);
  }

  private void assertNotRunAndFree(String name) {
    assertThat(fleet().hasNote(name + ".token")).as("the body ran").isFalse();
    assertThat(fleet().lock(name).isLocked()).as("locked").isFalse();
  }
}
