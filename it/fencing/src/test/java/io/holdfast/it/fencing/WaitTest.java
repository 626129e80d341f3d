package io.holdfast.it.fencing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.Hold;
import io.holdfast.LockBusyException;
import io.holdfast.LockManager;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** How a wait for another transaction's row ends. */
@MethodSource("pairsWithATimeout")
class WaitTest extends OnEachDatabase {
  /** Longer than a test may take, so that only Holdfast's limit can end a wait. */
  private static final int LONG = 600;

  WaitTest(Database database, Isolation isolation) {
    super(database, isolation);
  }

  /** HSQLDB's query timeout does not end a wait for a row; see {@link StandardSqlTest}. */
  static Stream<Arguments> pairsWithATimeout() {
    return pairs(
        (database, isolation) ->
            database != Database.HSQLDB && database != Database.MARIADB_WITH_SNAPSHOTS);
  }

  /** The cases run side by side, since each takes a second or two. */
  @Test
  void theWaitIsRoundedUpToSecondsAndEndsAsBusy() throws Exception {
    List<Future<?>> cases = new ArrayList<>();
    for (boolean newName : new boolean[] {true, false}) {
      cases.add(busyAfter(1, "0", LONG, newName));
      cases.add(busyAfter(1, "300ms", LONG, newName));
      if (database == Database.H2) {
        // H2's own limit, 2 s by default, is less than most waits, so Holdfast overrides it.
        cases.add(busyAfter(2, "1100ms", 1, newName));
      } else {
        // On a server, the shorter limit counts.
        cases.add(busyAfter(1, "forever", 1, newName));
      }
    }
    for (Future<?> waiting : cases) {
      outcome(waiting);
    }
  }

  private Future<?> busyAfter(int seconds, String wait, int lockTimeout, boolean newName)
      throws Exception {
    String name = "wait " + wait + (newName ? ", new" : ", existing");
    if (!newName) {
      fenced(hold(name)).commit();
    }
    fenced(hold(name));
    Hold hold = hold(manager("wait=" + wait), name);
    Connection connection = transaction();
    database.setLockTimeout(connection, lockTimeout);
    connection.commit();
    String timeouts = database.timeouts(connection);
    return inBackground(
        () -> {
          long began = System.nanoTime();
          assertThatThrownBy(() -> hold.fence(connection), name)
              .isInstanceOf(LockBusyException.class)
              .hasMessageContaining(name);
          assertThat(Duration.ofNanos(System.nanoTime() - began))
              .as(name)
              .isGreaterThan(Duration.ofSeconds(seconds).minusMillis(100));
          connection.rollback();
          assertThat(database.timeouts(connection)).isEqualTo(timeouts);
          assertThat(hold.isValid()).isTrue();
          return name;
        });
  }

  @Test
  void aWaitWithoutEndLastsUntilTheRowsAreFree() throws Exception {
    fenced(hold("existing")).commit();
    Connection first = fenced(hold("existing", "new"));
    Hold onExisting = hold(manager("wait=forever"), "existing");
    Hold onNew = hold(manager("wait=forever"), "new");
    Future<Connection> second = waitingToFence(onExisting);
    Future<Connection> third = waitingToFence(onNew);

    first.rollback();

    outcome(third).commit();
    outcome(second).commit();
    assertThat(recorded("existing")).isEqualTo(onExisting.token());
    assertThat(recorded("new")).isEqualTo(onNew.token());
  }

  @Test
  void aHoldThatWasLostDuringTheWaitIsRefused() throws Exception {
    Connection first = fenced(hold("a"));
    LockManager locks = manager();
    Future<Connection> fencing = waitingToFence(hold(locks, "a"));

    locks.getLock("a").forceUnlock();
    first.rollback();

    assertLost("a", () -> outcome(fencing));
  }
}
