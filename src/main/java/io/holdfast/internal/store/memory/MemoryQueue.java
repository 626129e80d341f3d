package io.holdfast.internal.store.memory;

import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Store;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The waiters of one {@link MemoryLock}, first come first. All waiters of a client share a session,
 * so one heartbeat keeps them all. Those of a lapsed session stay until they reach the front.
 */
final class MemoryQueue {
  /** What the last heartbeat of a client said. */
  static final class Session {
    final String client;
    long deadline;
    long stamp;
    boolean push;

    Session(String client) {
      this.client = client;
    }
  }

  record Waiter(Request request, long ticket, Session session) {
    boolean isAlive(long now) {
      return session.deadline >= now;
    }
  }

  private final Map<String, Waiter> waiters = new LinkedHashMap<>();
  private final Map<String, Session> sessions = new HashMap<>();
  private long lastTicket;
  private long keptUntil;

  /** Keeps the places of a client's waiters, unless they have lapsed already. */
  void heartbeat(String client, long stamp, boolean push, long now) {
    Session session = sessions.get(client);
    if (session != null && session.deadline >= now) {
      keep(session, stamp, push, now);
    }
  }

  Waiter join(Request request, String client, boolean push, long micros) {
    long now = micros / 1_000;
    Session session = sessions.get(client);
    if (session == null || session.deadline < now) {
      sessions.values().removeIf(lapsed -> lapsed.deadline < now);
      session = new Session(client);
      sessions.put(client, session);
    }
    keep(session, request.stamp(), push, now);
    lastTicket = Math.max(lastTicket + 1, micros);
    Waiter waiter = new Waiter(request, lastTicket, session);
    waiters.put(request.id(), waiter);
    return waiter;
  }

  private void keep(Session session, long stamp, boolean push, long now) {
    session.deadline = now + Store.SESSION_MILLIS;
    session.stamp = stamp;
    session.push = push;
    keptUntil = session.deadline;
  }

  @Nullable Waiter get(String id) {
    return waiters.get(id);
  }

  @Nullable Waiter first() {
    return waiters.isEmpty() ? null : waiters.values().iterator().next();
  }

  void remove(String id) {
    waiters.remove(id);
  }

  /** The length of the queue, lapsed waiters included. */
  int size() {
    return waiters.size();
  }

  List<QueuedWaiter> alive(long now) {
    return waiters.values().stream()
        .filter(waiter -> waiter.isAlive(now))
        .map(
            waiter -> {
              Request request = waiter.request();
              return new QueuedWaiter(
                  request.id(), request.owner(), request.limit(), waiter.session().deadline - now);
            })
        .toList();
  }

  int countAlive(long now) {
    return (int) waiters.values().stream().filter(waiter -> waiter.isAlive(now)).count();
  }

  boolean isOver(long now) {
    return waiters.isEmpty() || keptUntil < now;
  }
}
