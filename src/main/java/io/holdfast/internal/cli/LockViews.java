package io.holdfast.internal.cli;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.holdfast.LockInfo;
import io.holdfast.LockInfo.Holder;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/**
 * How the commands show locks, in tables and in JSON.
 *
 * <p>A hold's age compares Redis's clock with this machine's, so it is off by their difference.
 */
final class LockViews {
  static final String WHAT_WAITERS_ARE =
      "Waiters are places in Redis's queue. One node's callers of a plain lock share one place.";

  static final String FOREIGN =
      "has a key that Holdfast did not write. It may be Redisson's lock, or other data under the"
          + " same prefix";

  private LockViews() {}

  /** Whether something else has the lock's key, so that nothing is known of a holder. */
  static boolean isForeign(Snapshot lock) {
    return lock.holdings().stream().anyMatch(holding -> holding.id().isEmpty());
  }

  /** One row for each holder. */
  static Table table(List<? extends LockInfo> locks) {
    Table table =
        new Table(
            "LOCK", "HOLDER", "NODE", "THREAD", "AGE", "LEASE LEFT", "WAITERS (QUEUE PLACES)");
    Instant now = Instant.now();
    for (LockInfo lock : locks) {
      String waiters = Integer.toString(lock.waiters());
      if (lock.holders().isEmpty()) {
        table.add(lock.name(), "none", "-", "-", "-", "-", waiters);
      }
      for (Holder holder : lock.holders()) {
        table.add(
            lock.name(),
            holder.exclusive() ? "exclusive" : "shared",
            holder.node(),
            holder.thread(),
            time(Duration.between(holder.since(), now)),
            time(holder.remaining()),
            waiters);
      }
    }
    return table;
  }

  /** For {@code show} and {@code unlock}, which also meet keys that are not Holdfast's. */
  static JsonObject detailedJson(Snapshot lock) {
    boolean foreign = isForeign(lock);
    JsonObject json = json(foreign ? new Snapshot(lock.name(), List.of(), lock.waiters()) : lock);
    json.addProperty("foreign", foreign);
    return json;
  }

  static JsonObject json(LockInfo lock) {
    JsonObject json = new JsonObject();
    json.addProperty("name", lock.name());
    json.add("holders", array(lock.holders(), LockViews::holderJson));
    json.addProperty("waiters", lock.waiters());
    return json;
  }

  static JsonObject ownerJson(Owner owner) {
    JsonObject json = new JsonObject();
    json.addProperty("node", owner.node());
    json.addProperty("thread", owner.thread());
    return json;
  }

  static <T> JsonArray array(List<T> items, Function<T, JsonObject> toJson) {
    JsonArray array = new JsonArray();
    items.forEach(item -> array.add(toJson.apply(item)));
    return array;
  }

  /** What a waiter asks for, given its {@link Request#limit}. */
  static String wants(int limit) {
    return switch (limit) {
      case Request.EXCLUSIVE -> "exclusive";
      case Request.SHARED -> "read";
      default -> "permit";
    };
  }

  static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  private static JsonObject holderJson(Holder holder) {
    JsonObject json = ownerJson(new Owner(holder.node(), holder.thread()));
    json.addProperty("since", holder.since().toString());
    json.addProperty("remainingMillis", holder.remaining().toMillis());
    json.addProperty("exclusive", holder.exclusive());
    return json;
  }

  /** An age is negative if this machine's clock is behind Redis's, and is then shown as zero. */
  private static String time(Duration time) {
    if (time.toDays() > 0) {
      return time.toDays() + "d" + time.toHoursPart() + "h";
    } else if (time.toHours() > 0) {
      return time.toHours() + "h" + time.toMinutesPart() + "m";
    } else if (time.toMinutes() > 0) {
      return time.toMinutes() + "m" + time.toSecondsPart() + "s";
    }
    long tenths = Math.max(0, time.toMillis() / 100);
    return tenths / 10 + "." + tenths % 10 + "s";
  }
}
