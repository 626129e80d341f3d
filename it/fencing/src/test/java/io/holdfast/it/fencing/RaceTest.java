package io.holdfast.it.fencing;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Hold;
import io.holdfast.LockLostException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Two holders' transactions at once. With a new name, they race to insert its row. */
@MethodSource("pairsThatWait")
class RaceTest extends OnEachDatabase {

  RaceTest(Database database, Isolation isolation) {
    super(database, isolation);
  }

  private void makeRowUnless(boolean newName) throws Exception {
    if (!newName) {
      fenced(hold("a")).commit();
    }
  }

  @ParameterizedTest(name = "new name: {0}")
  @ValueSource(booleans = {true, false})
  void theLaterHolderWaitsAndThenReadsWhatTheEarlierCommitted(boolean newName) throws Exception {
    makeRowUnless(newName);
    Connection first = fenced(hold("a"));
    Hold later = hold("a");
    Connection second = transaction();
    Future<Connection> fencing = waitingToFence(later, second);

    Sql.add(first, 0, 1);
    first.commit();

    if (isolation.failsOnNewerRow(database)) {
      assertSerializationFailure(() -> outcome(fencing));
      second.rollback();
      later.fence(second);
    } else {
      outcome(fencing);
    }
    assertThat(Sql.balance(second, 0)).isEqualTo(101);
    second.commit();
    assertThat(recorded("a")).isEqualTo(later.token());
  }

  @ParameterizedTest(name = "new name: {0}")
  @ValueSource(booleans = {true, false})
  void theEarlierHolderWaitsAndIsRefusedOnceTheLaterCommits(boolean newName) throws Exception {
    makeRowUnless(newName);
    Hold earlier = hold("a");
    Hold later = hold("a");
    Connection first = fenced(later);
    Connection second = transaction();
    Future<Connection> fencing = waitingToFence(earlier, second);

    first.commit();

    if (isolation.failsOnNewerRow(database)) {
      assertSerializationFailure(() -> outcome(fencing));
      second.rollback();
      assertLost("a", () -> earlier.fence(second));
    } else {
      assertLost("a", () -> outcome(fencing));
    }
    assertThat(recorded("a")).isEqualTo(later.token());
  }

  @ParameterizedTest(name = "new name: {0}")
  @ValueSource(booleans = {true, false})
  void theLaterHolderPassesOnceTheEarlierRollsBack(boolean newName) throws Exception {
    makeRowUnless(newName);
    Hold earlier = hold("a");
    passesAfterRollbackOf(earlier, hold("a"));
  }

  @ParameterizedTest(name = "new name: {0}")
  @ValueSource(booleans = {true, false})
  void theEarlierHolderPassesOnceTheLaterRollsBack(boolean newName) throws Exception {
    makeRowUnless(newName);
    Hold earlier = hold("a");
    passesAfterRollbackOf(hold("a"), earlier);
  }

  private void passesAfterRollbackOf(Hold rollsBack, Hold waits) throws Exception {
    Connection first = fenced(rollsBack);
    Sql.add(first, 0, 1);
    Future<Connection> fencing = waitingToFence(waits);

    first.rollback();

    Connection second = outcome(fencing);
    assertThat(Sql.balance(second, 0)).isEqualTo(100);
    second.commit();
    assertThat(recorded("a")).isEqualTo(waits.token());
  }

  /** MariaDB may take the two that waited for a deadlock, and roll one of them back. */
  @Test
  void ofThreeFirstHoldersTheLatestIsNeverToldOfALoss() throws Exception {
    Connection first = fenced(hold("a"));
    Hold middle = hold("a");
    Hold latest = hold("a");
    Future<Boolean> second = waiting(() -> commits(middle));
    Future<Boolean> third = waiting(() -> commits(latest));

    first.rollback();

    try {
      outcome(second);
    } catch (LockLostException overtaken) {
      assertThat(outcome(third)).isTrue();
    }
    if (!outcome(third)) {
      fenced(latest).commit();
    }
    assertThat(recorded("a")).isEqualTo(latest.token());
  }

  /** Returns false after a serialization failure. */
  private boolean commits(Hold hold) throws SQLException {
    Connection connection = transaction();
    try {
      hold.fence(connection);
      connection.commit();
      return true;
    } catch (SQLException e) {
      assertThat(Sql.isSerializationFailure(e)).as("%s", e).isTrue();
      return false;
    } finally {
      connection.rollback();
    }
  }

  /** The statement changes nothing then, and must lock the row all the same. */
  @Test
  void anEqualTokenKeepsTheNextHolderWaitingToo() throws Exception {
    Hold earlier = hold("a");
    fenced(earlier).commit();

    passesAfterRollbackOf(earlier, hold("a"));
  }

  @Test
  void aRowDeletedDuringTheWaitIsNoLoss() throws Exception {
    fenced(hold("a")).commit();
    Connection cleaner = transaction();
    Sql.execute(cleaner, "DELETE FROM holdfast_fence");
    Hold hold = hold("a");
    Connection connection = transaction();
    Future<Connection> fencing = waitingToFence(hold, connection);

    cleaner.commit();

    commitOrTryAgain(fencing, hold, connection);
    assertThat(recorded("a")).isEqualTo(hold.token());
  }

  @Test
  void theFirstHoldersOfDifferentNamesDoNotWaitForEachOther() throws Exception {
    List<Connection> open = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      open.add(fenced(hold(manager("wait=5s"), "a" + i, "b" + i)));
    }
    for (Connection connection : open) {
      connection.commit();
    }

    assertThat(database.number("SELECT count(*) FROM holdfast_fence")).isEqualTo(12);
  }

  /**
   * A third transaction has the middle row, so the first multi-lock stops half-way. If the second
   * began at the other end, they would deadlock as soon as the middle row is free.
   */
  @ParameterizedTest(name = "existing rows: {0}")
  @ValueSource(strings = {"0 1 2", "1", "0 1", "1 2"})
  void multiLocksInOppositeOrdersDoNotDeadlock(String existing) throws Exception {
    List<String> names = inOrderOfIds("x", "y", "z");
    for (String index : existing.split(" ", -1)) {
      fenced(hold(names.get(Integer.parseInt(index)))).commit();
    }
    Connection middle = fenced(hold(names.get(1)));
    Future<Connection> up = waitingToFence(hold(names.get(0), names.get(1), names.get(2)));
    Hold later = hold(names.get(2), names.get(1), names.get(0));
    Future<Connection> down = waitingToFence(later);

    middle.rollback();
    outcome(up).rollback();
    outcome(down).commit();

    for (String name : names) {
      assertThat(recorded(name)).isEqualTo(later.token(name));
    }
  }

  /** A read between the two rows would give MariaDB a snapshot from before the wait. */
  @Test
  void aMultiLockThatWaitsForItsSecondRowReadsWhatWasCommittedMeanwhile() throws Exception {
    List<String> names = inOrderOfIds("x", "y");
    fenced(hold(names.get(1))).commit();
    Connection first = fenced(hold(names.get(1)));
    Hold later = hold("x", "y");
    Connection second = transaction();
    Future<Connection> fencing = waitingToFence(later, second);

    Sql.add(first, 0, 1);
    first.commit();

    if (isolation.failsOnNewerRow(database)) {
      assertSerializationFailure(() -> outcome(fencing));
    } else {
      assertThat(Sql.balance(outcome(fencing), 0)).isEqualTo(101);
    }
  }

  private void commitOrTryAgain(Future<Connection> fencing, Hold hold, Connection connection)
      throws Exception {
    try {
      outcome(fencing);
    } catch (SQLException e) {
      assertThat(isolation).as("the level of %s", e).isEqualTo(Isolation.REPEATABLE_READ);
      assertThat(Sql.isSerializationFailure(e)).as("%s", e).isTrue();
      connection.rollback();
      hold.fence(connection);
    }
    connection.commit();
  }

  private static List<String> inOrderOfIds(String... names) throws Exception {
    TreeMap<String, String> byId = new TreeMap<>();
    for (String name : names) {
      byId.put(id("holdfast:" + name), name);
    }
    return List.copyOf(byId.values());
  }
}
