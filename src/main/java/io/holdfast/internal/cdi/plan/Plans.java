package io.holdfast.internal.cdi.plan;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.stream.Collectors.joining;

import io.holdfast.Locked;
import io.holdfast.internal.text.Text;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The plans of an application. Both extensions validate by making one, so they fail alike. */
public final class Plans {
  private static final System.Logger LOG = System.getLogger(Plans.class.getName());

  private final Configuration config;

  /** By bean class. */
  private final Map<Class<?>, List<Plan>> deployed = new LinkedHashMap<>();

  /** By the class and method that interceptors are shown, which may be generated ones. */
  private final Map<Class<?>, Map<Method, Plan>> called = new ConcurrentHashMap<>();

  private final LeaderPlans leaders;

  private Plans(Configuration config, LeaderPlans leaders) {
    this.config = config;
    this.leaders = leaders;
  }

  /**
   * Checks and plans every locked method and every leader.
   *
   * @param earlier what was already found wrong, to be reported with the rest
   * @param dataSources says what is wrong with a data source's name, if anything
   * @param leaderBeans says why the container cannot run a leader, if it cannot
   * @throws DeploymentException listing every problem
   */
  public static Plans check(
      Collection<BeanScan> beans,
      Configuration config,
      List<String> earlier,
      Function<String, @Nullable String> dataSources,
      Function<LeaderPlan, @Nullable String> leaderBeans) {
    List<String> problems = new ArrayList<>(earlier);
    List<BeanScan> sorted = new ArrayList<>(beans);
    sorted.sort(Comparator.comparing(bean -> bean.beanClass().getName()));
    Plans plans = new Plans(config, planLeaders(sorted, config, leaderBeans, problems));
    for (BeanScan bean : sorted) {
      plans.deployed.put(bean.beanClass(), bean.plan(config, plans.leaders, problems));
    }
    plans.check(dataSources, problems);
    for (String key : config.unusedOverrides()) {
      String annotation = key.contains("Locked/") ? "@Locked" : "@Leader";
      LOG.log(
          WARNING,
          "The setting " + Text.printable(key) + " matches no member of any " + annotation);
    }
    return plans;
  }

  private static LeaderPlans planLeaders(
      List<BeanScan> beans,
      Configuration config,
      Function<LeaderPlan, @Nullable String> leaderBeans,
      List<String> problems) {
    List<LeaderPlan> all = new ArrayList<>();
    beans.forEach(bean -> all.addAll(bean.planLeaders(config, problems)));
    for (LeaderPlan plan : all) {
      String reason = plan.enabled() ? leaderBeans.apply(plan) : null;
      if (reason != null) {
        problems.add(plan + ": " + reason);
      }
    }
    LeaderPlans leaders = new LeaderPlans(all);
    // Settings can rename a leader or switch it off, so a build cannot judge this.
    if (config.known()) {
      leaders.checkDistinct(problems);
    }
    return leaders;
  }

  public LeaderPlans leaders() {
    return leaders;
  }

  /** Checks the data sources again, and throws a {@code DeploymentException} if need be. */
  public void checkDataSources(Function<String, @Nullable String> dataSources) {
    check(dataSources, new ArrayList<>());
  }

  private void check(Function<String, @Nullable String> dataSources, List<String> problems) {
    for (List<Plan> ofBean : deployed.values()) {
      for (Plan plan : ofBean) {
        String reason = plan.dataSource() == null ? null : dataSources.apply(plan.dataSource());
        if (reason != null) {
          problems.add(FencePlanner.problem(plan.site(), reason));
        }
      }
    }
    if (!problems.isEmpty()) {
      throw new DeploymentException(report(problems));
    }
  }

  public Plan of(InvocationContext invocation) {
    Method method = invocation.getMethod();
    Object target = invocation.getTarget();
    Class<?> type = target == null ? method.getDeclaringClass() : target.getClass();
    Map<Method, Plan> plans = called.get(type);
    Plan plan = plans == null ? null : plans.get(method);
    if (plan == null) {
      Class<?> beanClass = beanClass(type);
      Method written = method.isBridge() ? Methods.behind(beanClass, method) : method;
      plan = find(beanClass, written, Bindings.reported(invocation));
      called.computeIfAbsent(type, unused -> new ConcurrentHashMap<>()).put(method, plan);
    }
    return plan;
  }

  /** Deployment's plan, or a new one for a method that the container bound out of our sight. */
  private Plan find(Class<?> beanClass, Method method, @Nullable Locked reported) {
    Plan known = deployed(beanClass, method);
    if (known != null && (reported == null || known.site().locked().equals(reported))) {
      return known;
    }
    Annotations written = Annotations.on(method).or(Annotations.on(beanClass));
    if (known != null) {
      written = new Annotations(null, known.site().fenced(), known.site().manager()).or(written);
    }
    Locked locked = reported != null ? reported : written.locked();
    if (locked == null) {
      throw new IllegalStateException(
          "Cannot find the @Locked that applies to " + method + "; put it on the method itself");
    }
    List<String> problems = new ArrayList<>();
    Plan plan = new Planner(new Site(beanClass, method, locked, written), config, problems).plan();
    if (!problems.isEmpty()) {
      throw new IllegalStateException(report(problems));
    }
    return plan;
  }

  private @Nullable Plan deployed(Class<?> beanClass, Method method) {
    for (Plan plan : deployed.getOrDefault(beanClass, List.of())) {
      Method written = plan.site().method();
      if (written.getName().equals(method.getName())
          && Arrays.equals(written.getParameterTypes(), method.getParameterTypes())) {
        return plan;
      }
    }
    return null;
  }

  /** The class as its author wrote it, under the subclasses that Weld and Quarkus generate. */
  private static Class<?> beanClass(Class<?> type) {
    String name = type.getName();
    boolean generated = type.isSynthetic() || name.contains("$$") || name.endsWith("_Subclass");
    return generated ? beanClass(type.getSuperclass()) : type;
  }

  private static String report(List<String> problems) {
    List<String> distinct = problems.stream().distinct().toList();
    return distinct.stream()
        .map(problem -> "\n  - " + Text.printable(problem))
        .collect(
            joining(
                "",
                "Holdfast found "
                    + distinct.size()
                    + (distinct.size() == 1 ? " problem:" : " problems:"),
                ""));
  }
}
