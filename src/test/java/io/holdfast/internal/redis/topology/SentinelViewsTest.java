package io.holdfast.internal.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import redis.clients.jedis.HostAndPort;

class SentinelViewsTest {
  private static final HostAndPort FIRST = new HostAndPort("sentinel", 1);
  private static final HostAndPort SECOND = new HostAndPort("sentinel", 2);
  private static final HostAndPort THIRD = new HostAndPort("sentinel", 3);
  private static final HostAndPort PRESENT = new HostAndPort("redis", 1);
  private static final HostAndPort OTHER = new HostAndPort("redis", 2);

  private final SentinelViews views = new SentinelViews(3);

  @Test
  void aHigherEpochWinsThoughAnotherSentinelNamesThePresentPrimary() {
    hear(FIRST, PRESENT, 1);

    assertThat(hear(SECOND, OTHER, 2)).isEqualTo(OTHER);
  }

  @Test
  void aLowerEpochLosesEvenToASilentSentinelAndInTrouble() {
    hear(FIRST, PRESENT, 2);
    assertThat(hearInTrouble(SECOND, OTHER, 1)).isEqualTo(PRESENT);

    views.fellSilent(FIRST);
    assertThat(hearInTrouble(SECOND, OTHER, 1)).isEqualTo(PRESENT);
  }

  @Test
  void aMajorityWithALowerEpochWinsOnlyInTrouble() {
    hear(FIRST, PRESENT, 2);
    views.fellSilent(FIRST);
    hear(SECOND, OTHER, 1);

    assertThat(hear(THIRD, OTHER, 1)).isEqualTo(PRESENT);
    assertThat(hearInTrouble(THIRD, OTHER, 1)).isEqualTo(OTHER);
  }

  @Test
  void aSentinelThatCountsFromZeroAgainWinsOnlyInTrouble() {
    hear(FIRST, PRESENT, 2);

    assertThat(hear(FIRST, OTHER, 0)).isEqualTo(PRESENT);
    assertThat(hearInTrouble(FIRST, OTHER, 0)).isEqualTo(OTHER);
  }

  @Test
  void anEqualEpochWinsOnceNoSentinelThatAnswersNamesThePresentPrimary() {
    hear(FIRST, PRESENT, 0);
    assertThat(hear(SECOND, OTHER, 0)).isEqualTo(PRESENT);

    views.fellSilent(FIRST);
    assertThat(hear(SECOND, OTHER, 0)).isEqualTo(OTHER);
  }

  @Test
  void theFirstFailoverAfterSentinelsWereSetUpAnewIsFollowed() {
    hear(FIRST, PRESENT, 5);
    hear(SECOND, PRESENT, 5);
    hear(FIRST, PRESENT, 0);
    hear(SECOND, PRESENT, 0);

    assertThat(hear(FIRST, OTHER, 1)).isEqualTo(OTHER);
  }

  private HostAndPort hear(HostAndPort sentinel, HostAndPort primary, long epoch) {
    views.answered(sentinel, primary, epoch, false);
    return views.primary();
  }

  private HostAndPort hearInTrouble(HostAndPort sentinel, HostAndPort primary, long epoch) {
    views.answered(sentinel, primary, epoch, true);
    return views.primary();
  }
}
