package io.holdfast.internal.cdi.plan;

import static java.util.Comparator.comparing;

import io.holdfast.internal.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An application's {@code @Leader} methods, those that are switched off too. */
public final class LeaderPlans {
  private final List<LeaderPlan> plans;

  LeaderPlans(List<LeaderPlan> plans) {
    this.plans = List.copyOf(plans);
  }

  public List<LeaderPlan> all() {
    return plans;
  }

  /**
   * Returns the method whose election a {@code @LockName} selects.
   *
   * @throws IllegalArgumentException with the remedy, if there is none, or several
   */
  public LeaderPlan select(String manager, String name) {
    List<LeaderPlan> named =
        plans.stream()
            .filter(plan -> plan.name().equals(name) || plan.annotatedName().equals(name))
            .toList();
    List<LeaderPlan> own = named.stream().filter(plan -> plan.manager().equals(manager)).toList();
    LeaderPlan best =
        own.stream()
            .max(comparing(LeaderPlan::enabled).thenComparing(plan -> plan.name().equals(name)))
            .orElseThrow(() -> new IllegalArgumentException(whyMissing(name, named)));
    List<String> enabled = own.stream().filter(LeaderPlan::enabled).map(LeaderPlan::name).toList();
    if (enabled.size() > 1 && !best.name().equals(name)) {
      throw new IllegalArgumentException(
          "settings have renamed several leaders called '%s'; use one of %s"
              .formatted(Text.printable(name), enabled));
    }
    return best;
  }

  private String whyMissing(String name, List<LeaderPlan> ofOtherManagers) {
    if (!ofOtherManagers.isEmpty()) {
      LeaderPlan other = ofOtherManagers.get(0);
      return "%s uses another manager; select it with @LockManagerName(\"%s\")"
          .formatted(other, other.manager());
    }
    List<String> names = plans.stream().map(LeaderPlan::name).distinct().sorted().toList();
    return "no @Leader method has the name '%s'; %s"
        .formatted(
            Text.printable(name),
            names.isEmpty()
                ? "add one to a bean, or call LockManager.lead"
                : "use one of " + names);
  }

  /** Two methods with one lock would exclude each other, so that one of them never ran. */
  void checkDistinct(List<String> problems) {
    Map<List<String>, LeaderPlan> byLock = new HashMap<>();
    for (LeaderPlan plan : plans) {
      LeaderPlan first =
          plan.enabled() ? byLock.putIfAbsent(List.of(plan.manager(), plan.name()), plan) : null;
      if (first != null) {
        problems.add(
            ("%s, value = \"%s\": %s has that name and manager too, so only one of them would run;"
                    + " rename one, or set %s/%s/Leader/enabled=false")
                .formatted(
                    plan, plan.name(), first, plan.beanClass().getName(), plan.method().getName()));
      }
    }
  }
}
