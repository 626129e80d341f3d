package io.holdfast.it.fencing;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.testing.RedisServer;
import java.sql.Connection;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;
import redis.clients.jedis.Jedis;

/** Which tokens pass, and what is recorded, when transactions run one after the other. */
@MethodSource("everyPair")
class TokenTest extends OnEachDatabase {

  TokenTest(Database database, Isolation isolation) {
    super(database, isolation);
  }

  @Test
  void aLaterHolderPassesAndTheEarlierIsThenRefused() throws Exception {
    Hold earlier = hold("a");
    Hold later = hold("a");
    fenced(earlier).commit();
    assertThat(recorded("a")).isEqualTo(earlier.token());
    fenced(later).commit();

    Connection stale = transaction();
    assertLost("a", () -> earlier.fence(stale));

    assertThat(earlier.isValid()).isFalse();
    stale.commit();
    assertThat(recorded("a")).as("even if the stale holder commits").isEqualTo(later.token());
  }

  @Test
  void anEqualTokenPassesInTheSameTransactionAndInTheNext() throws Exception {
    Hold hold = hold("a");
    Connection first = fenced(hold);
    hold.fence(first);
    first.commit();

    fenced(hold).commit();

    assertThat(recorded("a")).isEqualTo(hold.token());
  }

  @Test
  void aTokenThatWasRolledBackRefusesNobody() throws Exception {
    Hold earlier = hold("a");
    fenced(hold("a")).rollback();

    fenced(earlier).commit();

    assertThat(recorded("a")).isEqualTo(earlier.token());
  }

  @Test
  void aRowsIdIsTheHashOfPrefixAndName() throws Exception {
    fenced(hold(manager("prefix=none"), "abc")).commit();
    fenced(hold(manager("prefix=a"), "b")).commit();
    Hold foreign = hold("größe:注文:🔒");
    fenced(foreign).commit();

    String query = "SELECT count(*) FROM holdfast_fence WHERE id IN ('%s', '%s')";
    String abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assertThat(database.number(query.formatted(abc, id("ab")))).isEqualTo(2);
    assertThat(recorded("größe:注文:🔒")).isEqualTo(foreign.token());
  }

  @Test
  void anotherPrefixOrCaseIsAnotherLock() throws Exception {
    Hold earlier = hold("a");
    fenced(hold(manager("prefix=jobs:"), "a")).commit();
    fenced(hold("A")).commit();

    fenced(earlier).commit();

    assertThat(database.number("SELECT count(*) FROM holdfast_fence")).isEqualTo(3);
  }

  @Test
  void aDeletedRowIsMadeAgain() throws Exception {
    Hold earlier = hold("a");
    fenced(earlier).commit();
    database.execute("DELETE FROM holdfast_fence");

    fenced(hold("a")).commit();

    assertLost("a", () -> fenced(earlier));
  }

  /** MariaDB's update count is the same for some of these mixtures as for ones that pass. */
  @Test
  void oneStaleMemberRefusesAMultiLockWhateverTheOthersAre() throws Exception {
    fenced(hold("old", "older")).commit();
    List<Hold> multiLocks =
        List.of(hold("new", "stale"), hold("old", "stale", "older"), hold("stale", "old", "new"));
    fenced(hold("stale")).commit();

    for (Hold multi : multiLocks) {
      Connection connection = transaction();
      assertLost("stale", () -> multi.fence(connection));
      connection.rollback();
    }
  }

  @Test
  void aThousandMembersAreRecordedAndEachCanRefuse() throws Exception {
    String[] names = IntStream.range(0, 1000).mapToObj(i -> "n" + i).toArray(String[]::new);
    fenced(hold("n1", "n500", "n999")).commit();
    Hold all = hold(names);

    fenced(all).commit();

    assertThat(database.number("SELECT count(*) FROM holdfast_fence")).isEqualTo(1000);
    assertThat(database.number("SELECT sum(token) FROM holdfast_fence"))
        .isEqualTo(all.names().stream().mapToLong(all::token).sum());
    fenced(hold("n777")).commit();
    assertLost("n777", () -> fenced(all));
  }

  @Test
  void aSnapshotFromBeforeTheLaterHolderLetsNoStaleHolderThrough() throws Exception {
    Hold earlier = hold("a");
    fenced(earlier).commit();
    Connection stale = transaction();
    Sql.number(stale, "SELECT token FROM holdfast_fence");
    fenced(hold("a")).commit();

    if (isolation.failsOnNewerRow(database)) {
      assertSerializationFailure(() -> earlier.fence(stale));
    } else {
      assertLost("a", () -> earlier.fence(stale));
    }
  }

  @Test
  void theHolderFromBeforeRedisWasFlushedIsRefused() throws Exception {
    RedisServer redis = closeLater(RedisServer.start());
    // With so long a lease, no renewal tells the first holder of its loss.
    LockHandle before = hold(manager("url=" + redis.url(), "lease=1h"), "a");
    fenced(before).commit();
    redis.call(Jedis::flushAll);
    fenced(hold(manager("url=" + redis.url()), "a")).commit();

    assertThat(before.isValid()).isTrue();
    assertLost("a", () -> fenced(before));
  }
}
