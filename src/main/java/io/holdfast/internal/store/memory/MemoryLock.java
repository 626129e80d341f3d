package io.holdfast.internal.store.memory;

import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Extended;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Term;
import io.holdfast.internal.store.memory.MemoryQueue.Session;
import io.holdfast.internal.store.memory.MemoryQueue.Waiter;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One lock of a {@link MemoryTable}, whose monitor guards it. Each operation does what the Lua
 * script of its name does, all at once where Redis takes several scripts. A deadline is the last
 * millisecond in which something is alive.
 */
final class MemoryLock {
  private static final Comparator<Holder> BY_DEADLINE =
      Comparator.<Holder>comparingLong(holder -> holder.deadline)
          .thenComparing(holder -> holder.id);

  private static final class Holder {
    final String id;
    final String client;
    final int limit;
    final long since;
    final long arrival;
    Answer.Granted grant;
    Owner owner;
    long deadline;
    boolean fixed;

    /** The end of the minimum hold: the lock stays taken until then, even if released. */
    long minHoldUntil;

    /** Released, but kept until its minimum hold has passed. */
    boolean released;

    Holder(Request request, String client, Answer.Granted grant, long since, long arrival) {
      this.id = request.id();
      this.limit = request.limit();
      this.owner = request.owner();
      this.client = client;
      this.grant = grant;
      this.since = since;
      this.arrival = arrival;
    }
  }

  private final MemoryTable table;
  private final Map<String, Holder> holders = new LinkedHashMap<>();
  private final TreeSet<Holder> byDeadline = new TreeSet<>(BY_DEADLINE);
  private final TreeSet<Holder> byArrival =
      new TreeSet<>(Comparator.comparingLong(holder -> holder.arrival));
  private final MemoryQueue queue = new MemoryQueue();

  /** Released ids that a late acquire must not be granted, each with its deadline. */
  private final Map<String, Long> tombstones = new LinkedHashMap<>();

  private long arrivals;
  private long tombstonesUntil;
  private @Nullable Holder writer;

  /** The latest holder's count of permits if it is a semaphore's, else zero. */
  private int permits;

  MemoryLock(MemoryTable table) {
    this.table = table;
  }

  Answer acquire(Request request, String client, boolean push) {
    if (request.join()) {
      queue.heartbeat(client, request.stamp(), push, table.now());
    }
    dropExpired();
    handOff();
    Holder holder = holders.get(request.id());
    if (holder != null) {
      return holder.released ? busy() : startTerm(holder, request.term());
    }
    if (hasTombstone(request.id())) {
      return busy();
    }
    Waiter waiter = queue.get(request.id());
    if (waiter != null) {
      if (request.join() && waiter.isAlive(table.now())) {
        return new Answer.Queued(waiter.ticket(), retryMillis(), firstAndLast());
      }
      queue.remove(request.id());
      handOff();
    }
    if (isOtherKind(request)) {
      return new Answer.Conflict(permits);
    }
    if ((queue.size() == 0 && admits(request.limit())) || isDowngrade(request)) {
      return startTerm(addHolder(request, client), request.term());
    }
    if (!request.join()) {
      return busy();
    }
    long ticket = queue.join(request, client, push, table.micros()).ticket();
    return new Answer.Queued(ticket, retryMillis(), List.of());
  }

  boolean renew(String id, long token, Term term, Owner owner) {
    Holder holder = liveHolder(id);
    if (holder == null || holder.grant.token() != token) {
      return false;
    }
    holder.owner = owner;
    if (term.fixed() || term.atLeastMillis() > 0 || deadlineOf(term) > holder.deadline) {
      startTerm(holder, term);
    }
    return true;
  }

  Optional<Extended> extendReservation(String id, long leaseMillis) {
    Holder holder = liveHolder(id);
    if (holder == null) {
      return Optional.empty();
    }
    startTerm(holder, new Term(leaseMillis, true, 0));
    return Optional.of(new Extended(holder.grant.token(), holder.deadline - table.now()));
  }

  boolean release(Release release) {
    dropExpired();
    Holder holder = holders.get(release.id());
    boolean held = holder != null && !holder.released;
    if (holder == null) {
      queue.remove(release.id());
    } else if (holder.minHoldUntil > table.now() && !release.unused()) {
      holder.released = true;
      setDeadline(holder, holder.minHoldUntil);
    } else {
      removeHolder(holder);
    }
    long deadline = table.now() + release.tombstoneMillis();
    if (release.tombstoneMillis() > 0 && !hasTombstone(release.id())) {
      tombstones.remove(release.id());
      tombstones.put(release.id(), deadline);
      tombstonesUntil = Math.max(tombstonesUntil, deadline);
    }
    handOff();
    return held;
  }

  boolean adoptToken(String id, long token, long agreed) {
    Holder holder = liveHolder(id);
    if (holder == null || (holder.grant.token() != token && holder.grant.token() != agreed)) {
      return false;
    }
    holder.grant = new Answer.Granted(agreed, agreed);
    table.tokens().liftTo(agreed);
    return true;
  }

  boolean evict(List<String> ids) {
    dropExpired();
    boolean removed = false;
    for (String id : ids) {
      Holder holder = holders.get(id);
      if (holder != null) {
        removeHolder(holder);
        table.tell(holder.client, listener -> listener.evicted(id));
        removed = true;
      }
    }
    handOff();
    return removed;
  }

  Snapshot inspect(String name) {
    long now = table.now();
    return new Snapshot(
        name,
        holders.values().stream().filter(h -> h.deadline >= now).map(this::describe).toList(),
        queue.countAlive(now));
  }

  List<QueuedWaiter> queue() {
    return queue.alive(table.now());
  }

  /** Whether no holder, waiter or tombstone is alive, so that the name can be forgotten. */
  boolean isOver() {
    long now = table.now();
    return (holders.isEmpty() || byDeadline.last().deadline < now)
        && queue.isOver(now)
        && tombstonesUntil < now;
  }

  private void dropExpired() {
    while (!holders.isEmpty() && byDeadline.first().deadline < table.now()) {
      removeHolder(byDeadline.first());
    }
    Iterator<Long> deadlines = tombstones.values().iterator();
    while (deadlines.hasNext() && deadlines.next() < table.now()) {
      deadlines.remove();
    }
  }

  private boolean hasTombstone(String id) {
    Long deadline = tombstones.get(id);
    return deadline != null && deadline >= table.now();
  }

  /** Grants the lock to the front of the queue while it fits, for no longer than the session. */
  private void handOff() {
    for (Waiter waiter = queue.first(); waiter != null; waiter = queue.first()) {
      Request request = waiter.request();
      if (waiter.isAlive(table.now())) {
        if (!admits(request.limit())) {
          return;
        }
        grantTo(request, waiter.session());
      }
      queue.remove(request.id());
    }
  }

  private void grantTo(Request request, Session session) {
    Holder holder = addHolder(request, session.client);
    Term term = request.term();
    setDeadline(
        holder, term.fixed() ? session.deadline : Math.min(session.deadline, deadlineOf(term)));
    if (session.push) {
      Answer.Granted grant = holder.grant;
      long stamp = session.stamp;
      table.tell(session.client, listener -> listener.handed(request.id(), grant, stamp));
    }
  }

  private boolean admits(int limit) {
    return holders.isEmpty()
        || (writer == null && (limit == Request.SHARED || holders.size() < permitsOf(limit)));
  }

  private boolean isOtherKind(Request request) {
    int asked = permitsOf(request.limit());
    boolean mixes = request.mixesCounts() && asked > 0 && permits > 0;
    return !holders.isEmpty() && permits != asked && !mixes;
  }

  private boolean isDowngrade(Request request) {
    return request.limit() == Request.SHARED
        && writer != null
        && writer.id.equals(request.downgradeOf())
        && !writer.released;
  }

  private static int permitsOf(int limit) {
    return limit > Request.EXCLUSIVE ? limit : 0;
  }

  /** The caller gives the new holder its deadline. */
  private Holder addHolder(Request request, String client) {
    Holder holder =
        new Holder(request, client, table.tokens().next(table.micros()), table.now(), arrivals++);
    byArrival.add(holder);
    holders.put(holder.id, holder);
    if (holder.limit == Request.EXCLUSIVE) {
      writer = holder;
    }
    permits = permitsOf(holder.limit);
    return holder;
  }

  private void removeHolder(Holder holder) {
    holders.remove(holder.id);
    byArrival.remove(holder);
    byDeadline.remove(holder);
    if (writer == holder) {
      writer = null;
    }
  }

  private @Nullable Holder liveHolder(String id) {
    Holder holder = holders.get(id);
    return holder == null || holder.released || holder.deadline < table.now() ? null : holder;
  }

  private Answer.Granted startTerm(Holder holder, Term term) {
    if (term.fixed() || !holder.fixed) {
      long promised = holder.fixed ? holder.deadline : 0;
      holder.fixed = term.fixed();
      if (term.atLeastMillis() > 0) {
        holder.minHoldUntil = table.now() + term.atLeastMillis();
      }
      setDeadline(holder, Math.max(deadlineOf(term), Math.max(holder.minHoldUntil, promised)));
    }
    return holder.grant;
  }

  private long deadlineOf(Term term) {
    return table.now() + term.leaseMillis();
  }

  private void setDeadline(Holder holder, long deadline) {
    byDeadline.remove(holder);
    holder.deadline = deadline;
    byDeadline.add(holder);
  }

  private long retryMillis() {
    return holders.isEmpty() ? 0 : byDeadline.first().deadline - table.now() + 1;
  }

  private @Nullable Holder reportedHolder() {
    return writer != null || holders.isEmpty() ? writer : holders.values().iterator().next();
  }

  private List<String> firstAndLast() {
    return byArrival.size() <= 1
        ? List.copyOf(holders.keySet())
        : List.of(byArrival.first().id, byArrival.last().id);
  }

  private Answer busy() {
    Holder reportedHolder = reportedHolder();
    return new Answer.Busy(
        reportedHolder == null ? null : describe(reportedHolder), queue.size(), retryMillis());
  }

  private Snapshot.Holding describe(Holder holder) {
    return new Snapshot.Holding(
        holder.id,
        holder.owner.node(),
        holder.owner.thread(),
        Instant.ofEpochMilli(holder.since),
        Duration.ofMillis(holder.deadline - table.now()),
        holder.limit == Request.EXCLUSIVE);
  }
}
