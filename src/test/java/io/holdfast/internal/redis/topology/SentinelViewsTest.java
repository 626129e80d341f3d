package io.holdfast.internal.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import redis.clients.jedis.HostAndPort;

class SentinelViewsTest {
  private static final HostAndPort FIRST = new HostAndPort("sentinel", 1);
  private static final HostAndPort SECOND = new HostAndPort("sentinel", 2);
  private static final HostAndPort PRESENT = new HostAndPort("redis", 1);
  private static final HostAndPort OTHER = new HostAndPort("redis", 2);

  private final SentinelViews views = new SentinelViews(3);

  @Test
  void aHigherEpochWinsThoughAnotherSentinelNamesThePresentPrimary() {
    views.answered(FIRST, PRESENT, 1);
    views.answered(SECOND, OTHER, 2);

    assertThat(views.mayReplace(PRESENT, 2)).isTrue();
  }

  @Test
  void aLowerEpochLosesEvenToASilentSentinel() {
    views.answered(FIRST, PRESENT, 2);
    views.answered(SECOND, OTHER, 1);
    assertThat(views.mayReplace(PRESENT, 1)).isFalse();

    views.fellSilent(FIRST);
    assertThat(views.mayReplace(PRESENT, 1)).isFalse();
  }

  @Test
  void anEqualEpochWinsOnceNoSentinelThatAnswersNamesThePresentPrimary() {
    views.answered(FIRST, PRESENT, 0);
    views.answered(SECOND, OTHER, 0);
    assertThat(views.mayReplace(PRESENT, 0)).isFalse();

    views.fellSilent(FIRST);
    assertThat(views.mayReplace(PRESENT, 0)).isTrue();
  }

  @Test
  void theFirstFailoverAfterSentinelsWereSetUpAnewIsFollowed() {
    views.answered(FIRST, PRESENT, 5);
    views.answered(SECOND, PRESENT, 5);
    views.answered(FIRST, PRESENT, 0);
    views.answered(SECOND, PRESENT, 0);

    views.answered(FIRST, OTHER, 1);

    assertThat(views.mayReplace(PRESENT, 1)).isTrue();
  }
}
