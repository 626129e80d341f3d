package io.holdfast.internal.redis.topology;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * What each sentinel said last, and which answer is followed.
 *
 * <p>Sentinels disagree during a failover, and one that is cut off goes on naming the old primary.
 * So the highest configuration epoch wins, even that of a sentinel which has fallen silent. Where
 * epochs are equal, as they are when none can be read, the primary changes once no sentinel that
 * answers names it.
 *
 * <p>Sentinels that were set up anew count from zero again, and an old one may never come back. So
 * the silent do not count while a majority answers, and a primary that is in trouble may be left
 * for one with a lower epoch.
 */
final class SentinelViews {
  private record View(HostAndPort primary, long epoch) {}

  private final int sentinels;
  private final Map<HostAndPort, View> views = new HashMap<>();
  private final Set<HostAndPort> answering = new HashSet<>();
  private volatile @Nullable View followed;

  SentinelViews(int sentinels) {
    this.sentinels = sentinels;
  }

  /** Null before the first answer. Takes no lock. */
  @Nullable HostAndPort primary() {
    View view = followed;
    return view == null ? null : view.primary();
  }

  /**
   * Notes an answer, and follows it if it wins.
   *
   * @param inTrouble whether a connection to the present primary has just failed
   */
  synchronized void answered(
      HostAndPort sentinel, HostAndPort primary, long epoch, boolean inTrouble) {
    View answer = new View(primary, epoch);
    views.put(sentinel, answer);
    answering.add(sentinel);
    View present = followed;
    if (present == null || wins(answer, present, inTrouble)) {
      followed = answer;
    }
  }

  synchronized void fellSilent(HostAndPort sentinel) {
    answering.remove(sentinel);
  }

  /** Zero if the sentinel has never told it. */
  synchronized long lastEpochOf(HostAndPort sentinel) {
    View view = views.get(sentinel);
    return view == null ? 0 : view.epoch();
  }

  private boolean wins(View answer, View present, boolean inTrouble) {
    Set<HostAndPort> counted = 2 * answering.size() > sentinels ? answering : views.keySet();
    if (viewsOf(counted).anyMatch(view -> view.epoch() > answer.epoch())) {
      return false;
    }
    if (answer.primary().equals(present.primary())) {
      return true;
    }
    boolean isTied =
        viewsOf(answering).anyMatch(new View(present.primary(), answer.epoch())::equals);
    return !isTied && (answer.epoch() >= present.epoch() || inTrouble);
  }

  private Stream<View> viewsOf(Set<HostAndPort> some) {
    return some.stream().map(views::get);
  }
}
