package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Breakpoint;
import com.example.harness.Fleet;
import com.example.harness.Refusal;
import com.example.harness.Server.Reply;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The lock outlasts the transaction, whoever began it. No token check helps here. */
public interface TransactionScenarios extends Scenarios {
  String LOST = "io.holdfast.LockLostException";

  /** The probes that increment a counter once. */
  default List<String> forms() {
    return List.of(
        "cdi/method",
        "cdi/resource",
        "cdi/caller",
        "cdi/joined",
        "cdi/requires-new",
        "cdi/in-code");
  }

  @ParameterizedTest
  @MethodSource("forms")
  default void noUpdateIsLostThoughCommitsAreSlow(String form) throws Exception {
    String name = fleet().newCounter();

    assertThat(fleet().crowd(6, 4, "probes/" + form + "/" + name)).containsOnly(Reply.OK);

    assertFreeWith(name, 24);
  }

  @ParameterizedTest
  @MethodSource("forms")
  default void theLockIsHeldWhileTheDatabaseCommits(String form) throws Exception {
    String name = fleet().newCounter();
    CompletableFuture<Reply> reply;

    try (Connection blocker = fleet().database.block("commits")) {
      reply = call(form, name, "commit");
      Fleet.await("the commit").until(() -> fleet().database.blockedStatements() == 1);
      assertThat(fleet().lock(name).isLocked()).isTrue();
      blocker.rollback();
    }

    assertThat(reply.get()).isEqualTo(Reply.OK);
    assertFreeWith(name, 1);
  }

  @ParameterizedTest
  @MethodSource("forms")
  default void aRollbackFreesTheLock(String form) throws Exception {
    String name = fleet().newCounter();

    Reply reply = call(form, name, "throw").get();

    if (form.equals("cdi/resource")) {
      assertThat(reply.status()).isEqualTo(500);
    } else {
      assertThat(reply.body()).contains("ArithmeticException: as asked");
    }
    assertFreeWith(name, 0);
  }

  @ParameterizedTest
  @MethodSource("forms")
  default void aLockLostBeforeTheCommitRollsItBack(String form) throws Exception {
    String name = fleet().newCounter();
    CompletableFuture<Reply> reply;

    try (Breakpoint body = fleet().breakpoint(name + ".body")) {
      reply = call(form, name, "lose");
      body.awaitReached();
      fleet().lock(name).forceUnlock();
    }

    if (form.equals("cdi/resource")) {
      assertThat(Refusal.LOST.is(reply.get())).as("lost: %s", reply.get()).isTrue();
    } else if (form.equals("cdi/in-code")) {
      assertThat(reply.get().body()).contains("RollbackException", LOST);
    } else if (form.equals("cdi/requires-new")) {
      // Payara's caller goes on to fail in a way of its own, which hides what it caught.
      assertThat(reply.get()).isNotEqualTo(Reply.OK);
      assertThat(fleet().note(name + ".caught")).startsWith(LOST);
    } else {
      assertThat(reply.get().body()).startsWith(LOST);
    }
    assertThat(fleet().note(name + ".lost")).isEqualTo("REMOVED");
    assertThat(fleet().note(name + ".lost-async")).isEqualTo("REMOVED");
    assertFreeWith(name, 0);
  }

  @Test
  default void aLockLostAfterTheMethodReturnedRollsTheCallerBack() throws Exception {
    String name = fleet().newCounter();
    CompletableFuture<Reply> reply;

    try (Breakpoint returned = fleet().breakpoint(name + ".returned")) {
      reply = call("cdi/lost-later", name, "commit");
      returned.awaitReached();
      assertThat(fleet().lock(name).forceUnlock()).isTrue();
    }

    assertThat(reply.get().body()).contains("RollbackException", LOST);
    assertFreeWith(name, 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cdi/caller", "cdi/joined", "cdi/in-code"})
  default void theLockIsKeptUntilTheCallerRollsBack(String form) throws Exception {
    String name = fleet().newCounter();

    assertThat(whileCallerWaits(form, name, true, 0)).contains("as asked");

    assertFreeWith(name, 0);
  }

  @Test
  default void aMethodWithItsOwnTransactionCommitsAndUnlocksBeforeItsCaller() throws Exception {
    String name = fleet().newCounter();

    assertThat(whileCallerWaits("cdi/requires-new", name, false, 1)).contains("as asked");

    assertFreeWith(name, 1);
  }

  @Test
  default void theEndOfAnInnerTransactionDoesNotFreeTheOuterOnesLock() throws Exception {
    String name = fleet().newCounter();

    assertThat(whileCallerWaits("cdi/nested", name, true, 1)).contains("as asked");

    assertFreeWith(name, 1);
  }

  /** Payara then drops the suspended transaction, which so never reports its end. */
  @Test
  default void aFailedCommitOfAnInnerTransactionLeavesNoLockBehind() throws Exception {
    for (String path : List.of("cdi/refused-inside", "cdi/refused-inside-caller")) {
      String name = fleet().newCounter();

      assertThat(call(path, name, "commit").get()).isNotEqualTo(Reply.OK);

      assertFreeWith(name, 0);
    }
  }

  @Test
  default void twoCallsInOneTransactionShareOneHold() throws Exception {
    String name = fleet().newCounter();

    assertThat(call("cdi/twice", name, "commit").get()).isEqualTo(Reply.OK);

    assertThat(fleet().note(name + ".second")).isEqualTo(fleet().note(name + ".first"));
    assertFreeWith(name, 2);
  }

  @Test
  default void aTimeoutDoesNotFreeTheLockUnderTheRunningMethod() throws Exception {
    String name = fleet().newCounter();
    CompletableFuture<Reply> reply;

    try (Breakpoint timedOut = fleet().breakpoint(name + ".timed-out")) {
      reply = call("cdi/timeout", name, "commit");
      timedOut.awaitReached();
      fleet().assertRenewed(name);
    }

    assertThat(reply.get().body()).contains("RollbackException").doesNotContain(LOST);
    assertFreeWith(name, 0);
  }

  /** Checks the state between the locked call and the caller's rollback; returns the outcome. */
  private String whileCallerWaits(String form, String name, boolean locked, int committed)
      throws Exception {
    CompletableFuture<Reply> reply;
    try (Breakpoint caller = fleet().breakpoint(name + ".caller")) {
      reply = call(form, name, "caller-throws");
      caller.awaitReached();
      assertThat(fleet().lock(name).isLocked()).as("locked").isEqualTo(locked);
      assertThat(fleet().counter(name)).isEqualTo(committed);
    }
    return reply.get().body();
  }

  private CompletableFuture<Reply> call(String form, String name, String ending) {
    return fleet().a.post("probes/" + form + "/" + name + "?ending=" + ending);
  }

  private void assertFreeWith(String name, int committed) throws Exception {
    assertThat(fleet().counter(name)).as("the counter").isEqualTo(committed);
    assertThat(fleet().lock(name).isLocked()).as("locked").isFalse();
  }
}
