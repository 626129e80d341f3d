package io.holdfast.internal.cdi;

import io.holdfast.Leadership;
import io.holdfast.internal.cdi.call.ApplicationBeans;
import io.holdfast.internal.cdi.call.LeaderMethod;
import io.holdfast.internal.cdi.plan.LeaderPlan;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.engine.hold.Election;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The elections of the {@code @Leader} methods that are switched on. */
final class Leaders {
  private record Candidate(
      LeaderPlan plan, LeaderMethod method, Election election, AtomicBoolean started) {}

  private final List<Candidate> candidates = new ArrayList<>();

  /** No election starts yet. */
  Leaders(
      List<LeaderPlan> plans,
      Function<String, DefaultLockManager> managers,
      ApplicationBeans beans) {
    for (LeaderPlan plan : plans) {
      if (plan.enabled()) {
        LeaderMethod method = new LeaderMethod(plan, beans);
        Election election =
            managers.apply(plan.manager()).election(plan.name(), plan.lease(), plan.name(), method);
        candidates.add(new Candidate(plan, method, election, new AtomicBoolean()));
      }
    }
  }

  /** Starts the elections of these bean classes, unless a {@code Startup} event already has. */
  void start(Predicate<Class<?>> beanClasses) {
    for (Candidate candidate : candidates) {
      if (beanClasses.test(candidate.plan().beanClass())
          && candidate.started().compareAndSet(false, true)) {
        candidate.method().adoptThreadContext();
        candidate.election().start();
      }
    }
  }

  /** Null if the method is switched off. */
  @SuppressWarnings("ReferenceEquality") // A record's own equals keeps its class loader alive.
  @Nullable Leadership of(LeaderPlan plan) {
    for (Candidate candidate : candidates) {
      if (candidate.plan() == plan) {
        return candidate.election();
      }
    }
    return null;
  }
}
