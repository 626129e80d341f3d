package io.holdfast.internal.engine;

import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Several names, perhaps of several managers, without duplicates and in their global order. */
record Multi(List<Single> members) implements Target {
  private static final int MOST_MEMBERS = 1_000;

  /** By key first, because two JVMs may well spell the address of one server differently. */
  private static final Comparator<Single> GLOBAL_ORDER =
      Comparator.<Single, String>comparing(m -> m.engine().settings.prefix() + m.name())
          .thenComparing(m -> m.engine().store.address())
          .thenComparing(m -> m.engine().idPrefix);

  static Multi of(Collection<Single> locks) {
    Map<Single, Single> distinct = new TreeMap<>(GLOBAL_ORDER);
    for (Single lock : locks) {
      distinct.merge(lock, lock, Multi::stronger);
      if (distinct.size() > MOST_MEMBERS) {
        throw new IllegalArgumentException("A multi-lock has at most 1,000 members");
      }
    }
    if (distinct.isEmpty()) {
      throw new IllegalArgumentException("A multi-lock needs at least one member");
    }
    return new Multi(List.copyOf(distinct.values()));
  }

  private static Single stronger(Single first, Single second) {
    int one = first.options().limit();
    int other = second.options().limit();
    if (one != other && Math.max(one, other) > Request.EXCLUSIVE) {
      throw Reports.conflict(first.name(), other, one);
    }
    return other > one ? second : first;
  }

  @Override
  public Engine engine() {
    return members.get(0).engine();
  }

  @Override
  public String name() {
    return members.stream().map(Single::name).toList().toString();
  }

  @Override
  public LockOptions options() {
    return members.get(0).options();
  }

  @Override
  public String kind() {
    return "multi";
  }

  @Override
  public Multi withLease(@Nullable Duration lease) {
    return new Multi(members.stream().map(member -> member.withLease(lease)).toList());
  }

  @Override
  public ThreadHolds.Key keyFor(Thread thread) {
    List<Object> identity = new ArrayList<>();
    members.forEach(m -> Collections.addAll(identity, m.engine(), m.name(), m.options().limit()));
    return new ThreadHolds.Key(thread, identity, 0);
  }

  @Override
  public MultiHold take(Attempt attempt) throws InterruptedException {
    members.forEach(member -> member.refuseUpgrade(attempt.owner()));
    return new Gathering(this, attempt).await();
  }

  @Override
  public CompletableFuture<MultiHold> takeAsync(Attempt attempt) {
    return new Gathering(this, attempt).start();
  }
}
