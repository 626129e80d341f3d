package io.holdfast.internal.store.memory;

import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.memory.MemoryQueue.Session;
import io.holdfast.internal.store.memory.MemoryQueue.Waiter;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Describes all that is alive in a {@link MemoryLock}, as {@code dump.lua} does for Redis. What has
 * expired is left out, because the two stores clear it at different times.
 */
final class LockDump {
  private LockDump() {}

  static List<String> of(MemoryTable table, String name, long now) {
    List<String> lines = new ArrayList<>();
    Map<String, MemoryLock> locks = field(table, "locks");
    MemoryLock lock = locks.get(name);
    if (lock != null) {
      Map<String, Object> holders = field(lock, "holders");
      Map<String, Waiter> waiters = field(field(lock, "queue"), "waiters");
      Map<String, Long> tombstones = field(lock, "tombstones");
      holders.values().stream()
          .filter(holder -> LockDump.<Long>field(holder, "deadline") >= now)
          .forEach(holder -> lines.add(holder(holder)));
      waiters.values().stream().filter(w -> w.isAlive(now)).forEach(w -> lines.add(waiter(w)));
      tombstones.forEach(
          (id, deadline) -> {
            if (deadline >= now) {
              lines.add("tombstone " + id + " deadline " + deadline);
            }
          });
    }
    lines.add("counter " + field(table.tokens(), "counter"));
    return lines;
  }

  private static String holder(Object holder) {
    Answer.Granted grant = field(holder, "grant");
    Owner owner = field(holder, "owner");
    return "holder %s limit %s deadline %s tokens %s-%s since %s owner %s/%s fixed %s minimum %s released %s"
        .formatted(
            field(holder, "id"),
            field(holder, "limit"),
            field(holder, "deadline"),
            grant.token(),
            grant.lastToken(),
            field(holder, "since"),
            owner.node(),
            owner.thread(),
            field(holder, "fixed"),
            field(holder, "minHoldUntil"),
            field(holder, "released"));
  }

  private static String waiter(Waiter waiter) {
    Request request = waiter.request();
    Session session = waiter.session();
    return "waiter %s ticket %s limit %s owner %s/%s lease %s session %s stamp %s push %s"
        .formatted(
            request.id(),
            waiter.ticket(),
            request.limit(),
            request.owner().node(),
            request.owner().thread(),
            request.term().fixed() ? 0 : request.term().leaseMillis(),
            session.deadline,
            session.stamp,
            session.push);
  }

  /** Reflection, so that the store needs no accessors that only a test would call. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T field(Object owner, String name) {
    try {
      Field field = owner.getClass().getDeclaredField(name);
      field.setAccessible(true);
      return (T) field.get(owner);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }
}
