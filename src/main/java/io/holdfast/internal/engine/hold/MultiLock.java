package io.holdfast.internal.engine.hold;

import io.holdfast.internal.engine.runtime.Caller;
import io.holdfast.internal.engine.runtime.Engine;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Request;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** Several names, perhaps of several managers, without duplicates and in their global order. */
public record MultiLock(List<SingleLock> members) implements Lockable {
  private static final int MOST_MEMBERS = 1_000;

  /** By key first, because two JVMs may well spell the address of one server differently. */
  private static final Comparator<SingleLock> GLOBAL_ORDER =
      Comparator.<SingleLock, String>comparing(
              m -> m.engine().services.settings().prefix() + m.name())
          .thenComparing(m -> m.engine().address())
          .thenComparing(m -> m.engine().client);

  public static MultiLock of(Collection<SingleLock> locks) {
    Map<SingleLock, SingleLock> distinct = new TreeMap<>(GLOBAL_ORDER);
    for (SingleLock lock : locks) {
      distinct.merge(lock, lock, MultiLock::stronger);
      if (distinct.size() > MOST_MEMBERS) {
        throw new IllegalArgumentException("A multi-lock has at most 1,000 members");
      }
    }
    if (distinct.isEmpty()) {
      throw new IllegalArgumentException("A multi-lock needs at least one member");
    }
    return new MultiLock(List.copyOf(distinct.values()));
  }

  private static SingleLock stronger(SingleLock first, SingleLock second) {
    int one = first.options().limit();
    int other = second.options().limit();
    if (Math.max(one, other) <= Request.EXCLUSIVE) {
      return other > one ? second : first;
    }
    Engine engine = first.engine();
    if (HeldLock.reentryLimit(engine, one) != HeldLock.reentryLimit(engine, other)) {
      throw engine.services.reports().conflict(first.name(), other, one);
    }
    return other < one ? second : first;
  }

  @Override
  public Engine engine() {
    return members.get(0).engine();
  }

  @Override
  public ThreadHolds threadHolds() {
    return members.get(0).threadHolds();
  }

  @Override
  public String name() {
    return members.stream().map(SingleLock::name).toList().toString();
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
  public MultiLock with(UnaryOperator<LockOptions> change) {
    return new MultiLock(members.stream().map(member -> member.with(change)).toList());
  }

  @Override
  public ThreadHolds.Key keyFor(Thread thread) {
    List<Object> identity = new ArrayList<>();
    members.forEach(
        m ->
            Collections.addAll(
                identity,
                m.engine(),
                m.name(),
                HeldLock.reentryLimit(m.engine(), m.options().limit())));
    return new ThreadHolds.Key(thread, identity, 0);
  }

  @Override
  public CompletableFuture<MultiHold> take(Caller caller) {
    members.forEach(member -> member.refuseUpgrade(caller.owner()));
    return new MultiAcquire(this, caller).start();
  }
}
