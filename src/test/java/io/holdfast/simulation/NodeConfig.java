package io.holdfast.simulation;

import static io.holdfast.simulation.Time.MILLI;
import static io.holdfast.simulation.Time.SECOND;

import io.holdfast.internal.config.Settings;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One manager's settings. A {@code maxHold} of {@link Time#NEVER} is none. */
record NodeConfig(
    boolean redlock,
    boolean mixedCounts,
    long lease,
    long timeout,
    long maxHold,
    long grace,
    boolean releaseAll,
    boolean polls,
    String deadlocks) {
  /** Parsing would take a good part of a run's time. */
  private static final Map<NodeConfig, Settings> PARSED = new ConcurrentHashMap<>();

  static NodeConfig random(Plan plan, Dice dice) {
    long lease = dice.oneIn(5) ? Plan.anyLease(dice) : plan.lease();
    return new NodeConfig(
        plan.isRedlock(),
        plan.mixedCounts(),
        lease,
        plan.timeout(),
        plan.has(Fault.MAX_HOLD) && dice.oneIn(2) ? lease / 4 : Time.NEVER,
        dice.oneOf(0, 50 * MILLI, SECOND),
        dice.oneIn(4),
        dice.oneIn(12),
        plan.nests() ? dice.oneOf(plan.deadlocks()) : "off");
  }

  boolean detects() {
    return !deadlocks.equals("off");
  }

  boolean refuses() {
    return deadlocks.equals("refuse");
  }

  boolean hasMaxHold() {
    return maxHold != Time.NEVER;
  }

  Settings settings() {
    return PARSED.computeIfAbsent(this, NodeConfig::parse);
  }

  /** The URL only has to suit the topology: the simulation opens the store itself. */
  private Settings parse() {
    Map<String, String> keys = new HashMap<>();
    keys.put("holdfast.url", "memory:");
    if (redlock) {
      keys.put("holdfast.url", "redis://a.invalid,redis://b.invalid,redis://c.invalid");
      keys.put("holdfast.topology", "redlock");
    }
    keys.put("holdfast.node", "simulated");
    keys.put("holdfast.lease", lease / MILLI + "ms");
    keys.put("holdfast.timeout", timeout / MILLI + "ms");
    keys.put("holdfast.max-hold", hasMaxHold() ? maxHold / MILLI + "ms" : "none");
    keys.put("holdfast.shutdown.grace", grace / MILLI + "ms");
    keys.put("holdfast.shutdown.release-all", String.valueOf(releaseAll));
    keys.put("holdfast.semaphore.mixed-counts", String.valueOf(mixedCounts));
    keys.put("holdfast.deadlocks", deadlocks);
    keys.put("holdfast.wakeups", polls ? "poll" : "pubsub");
    return Settings.from(keys);
  }
}
