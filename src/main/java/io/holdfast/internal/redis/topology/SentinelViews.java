package io.holdfast.internal.redis.topology;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * What each sentinel said last, and which answer to follow.
 *
 * <p>Sentinels disagree during a failover, and one that is cut off goes on naming the old primary.
 * So the highest configuration epoch wins. It may be that of a sentinel which has fallen silent,
 * unless a majority still answers: sentinels that were set up anew count from zero again, and an
 * old one may never come back. Where epochs are equal, as they are when none can be read, the
 * primary changes once no sentinel that answers names it.
 */
final class SentinelViews {
  private record View(HostAndPort primary, long epoch) {}

  private final int sentinels;
  private final Map<HostAndPort, View> views = new HashMap<>();
  private final Set<HostAndPort> answering = new HashSet<>();

  SentinelViews(int sentinels) {
    this.sentinels = sentinels;
  }

  synchronized void answered(HostAndPort sentinel, HostAndPort primary, long epoch) {
    views.put(sentinel, new View(primary, epoch));
    answering.add(sentinel);
  }

  synchronized void fellSilent(HostAndPort sentinel) {
    answering.remove(sentinel);
  }

  /** Zero if the sentinel has never told it. */
  synchronized long lastEpochOf(HostAndPort sentinel) {
    View view = views.get(sentinel);
    return view == null ? 0 : view.epoch();
  }

  /** Whether the answer that was just given, with this epoch, replaces the present primary. */
  synchronized boolean mayReplace(@Nullable HostAndPort present, long epoch) {
    boolean majorityAnswers = 2 * answering.size() > sentinels;
    for (Map.Entry<HostAndPort, View> entry : views.entrySet()) {
      View view = entry.getValue();
      boolean answers = answering.contains(entry.getKey());
      boolean isNewer = view.epoch() > epoch && (answers || !majorityAnswers);
      boolean confirms = view.epoch() == epoch && answers && view.primary().equals(present);
      if (isNewer || confirms) {
        return false;
      }
    }
    return true;
  }
}
