package io.holdfast.internal.cdi.plan;

import static java.lang.System.Logger.Level.WARNING;

import io.holdfast.Leader;
import io.holdfast.Locked;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.interceptor.Interceptor;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The locked methods and leaders of one bean class, and those that would not work as they were
 * meant to.
 */
public final class BeanScan {
  private static final System.Logger LOG = System.getLogger(BeanScan.class.getName());

  private static final List<String> CALLBACKS =
      List.of(
          "jakarta.annotation.PostConstruct",
          "jakarta.annotation.PreDestroy",
          "jakarta.ejb.AfterBegin",
          "jakarta.ejb.AfterCompletion",
          "jakarta.ejb.BeforeCompletion",
          "jakarta.ejb.PostActivate",
          "jakarta.ejb.PrePassivate",
          "jakarta.inject.Inject",
          "jakarta.interceptor.AroundInvoke",
          "jakarta.interceptor.AroundTimeout");
  private static final List<String> EJBS =
      List.of(
          "jakarta.ejb.MessageDriven",
          "jakarta.ejb.Singleton",
          "jakarta.ejb.Stateful",
          "jakarta.ejb.Stateless");
  private static final List<String> TIMERS =
      List.of("jakarta.ejb.Schedule", "jakarta.ejb.Schedules", "jakarta.ejb.Timeout");
  private static final List<String> DECORATOR = List.of("jakarta.decorator.Decorator");
  private static final List<String> OPT_OUT = List.of("io.quarkus.arc.NoClassInterceptors");

  private final Class<?> beanClass;

  /** The container's view, which other extensions may have changed. */
  private final Map<AnnotatedElement, Collection<Annotation>> annotations;

  private final boolean defaultMethodsIntercepted;
  private final List<Site> sites = new ArrayList<>();
  private final List<LeaderSite> leaders = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private final InjectionPoints injectionPoints;

  /** Each {@code @UseLockManager} that no locked method or leader uses, by where it stands. */
  private final Map<String, String> unusedManagers = new TreeMap<>();

  private boolean anyFinal;

  private BeanScan(
      Class<?> beanClass,
      Map<AnnotatedElement, Collection<Annotation>> annotations,
      boolean defaultMethodsIntercepted) {
    this.beanClass = beanClass;
    this.annotations = annotations;
    this.defaultMethodsIntercepted = defaultMethodsIntercepted;
    this.injectionPoints = new InjectionPoints(beanClass);
    if (!beanClass.isAnnotationPresent(Interceptor.class) && !Site.has(beanClass, DECORATOR)) {
      scan();
    }
  }

  /** For a portable extension. */
  public static BeanScan of(AnnotatedType<?> type) {
    Map<AnnotatedElement, Collection<Annotation>> annotations = new HashMap<>();
    annotations.put(type.getJavaClass(), type.getAnnotations());
    for (AnnotatedMethod<?> method : type.getMethods()) {
      annotations.put(method.getJavaMember(), method.getAnnotations());
    }
    return new BeanScan(type.getJavaClass(), annotations, true);
  }

  /** For Quarkus, which ignores a binding on an interface's default method. */
  public static BeanScan of(Class<?> beanClass) {
    return new BeanScan(beanClass, Map.of(), false);
  }

  /** Looks at the class's methods alone, so it is fit for classes that are not beans. */
  public static boolean hasLeader(Class<?> type) {
    return Methods.of(type).stream().anyMatch(method -> method.isAnnotationPresent(Leader.class));
  }

  public Class<?> beanClass() {
    return beanClass;
  }

  /** Whether the class has anything to do with Holdfast's annotations. */
  public boolean relevant() {
    return !sites.isEmpty()
        || anyLeader()
        || !problems.isEmpty()
        || !warnings.isEmpty()
        || injectionPoints.any();
  }

  public boolean anyLeader() {
    return !leaders.isEmpty();
  }

  /** Whether it injects anything by a manager's name. */
  public boolean namesAManager() {
    return injectionPoints.anyByManagerName();
  }

  /** Whether a locked method is final, which Weld refuses in its own words if it gets that far. */
  public boolean anyFinal() {
    return anyFinal;
  }

  /** Plans each locked method, and adds to {@code found} whatever is wrong with the class. */
  List<Plan> plan(Configuration config, LeaderPlans allLeaders, List<String> found) {
    if (config.known()) {
      warnings.forEach(warning -> LOG.log(WARNING, warning));
    }
    found.addAll(problems);
    injectionPoints.check(config, allLeaders, found);
    unusedManagers.forEach(
        (on, name) -> config.manager(name, "@UseLockManager", why -> found.add(on + ": " + why)));
    return sites.stream().map(site -> new Planner(site, config, found).plan()).toList();
  }

  List<LeaderPlan> planLeaders(Configuration config, List<String> found) {
    return leaders.stream().map(site -> new LeaderPlanner(site, config, found).plan()).toList();
  }

  private void scan() {
    Annotations onClass = on(beanClass);
    List<Method> methods = Methods.of(beanClass);
    if (onClass.isEmpty()
        && methods.stream().allMatch(m -> leaderOn(m) == null)
        && methods.stream().allMatch(m -> on(m).isEmpty() && on(m.getDeclaringClass()).isEmpty())) {
      return; // Most beans, whose generic signatures may name classes that are absent.
    }
    checkDecided(beanClass.getName(), beanClass);
    Map<List<Object>, Method> implementations = new HashMap<>();
    for (Method method : methods) {
      Method overrider =
          Methods.inheritable(method)
              ? implementations.putIfAbsent(Methods.signature(beanClass, method), method)
              : null;
      Method called = overrider != null ? overrider : method;
      if (overrider == null) {
        checkDecided(Site.where(beanClass, method), method);
        addIfLocked(method, inEffect(method));
      }
      addIfLeader(method, overrider);
      if (overrider != null || method.isDefault()) {
        checkInherited(method, called);
      }
    }
    if (sites.isEmpty() && onClass.locked() == null) {
      checkUnlocked(beanClass.getName(), onClass, anyLeader());
    }
  }

  /**
   * A method that brings its lock from a superclass also brings that class's manager and fence,
   * even from a stereotype that is not inherited. It would otherwise be another lock in each class.
   */
  private Annotations inEffect(Method method) {
    Annotations near = on(method).or(on(beanClass));
    return on(method).locked() == null ? near : near.or(on(method.getDeclaringClass()));
  }

  private void checkDecided(String where, AnnotatedElement element) {
    for (String annotation : Annotations.undecided(written(element))) {
      problems.add(
          "%s on %s: two other annotations there carry it with different values; add it directly"
              .formatted(annotation, where));
    }
  }

  private void addIfLocked(Method method, Annotations inEffect) {
    Locked locked = inEffect.locked();
    if (locked != null && on(method).locked() != null) {
      add(new Site(beanClass, method, locked, inEffect), obstacle(method));
    } else if (locked != null && obstacle(method) == null && !Site.has(method, OPT_OUT)) {
      add(new Site(beanClass, method, locked, inEffect), null);
    } else {
      checkUnlocked(Site.where(beanClass, method), on(method), leaderOn(method) != null);
    }
  }

  private void addIfLeader(Method method, @Nullable Method overrider) {
    Leader leader = leaderOn(method);
    if (leader == null) {
      return;
    }
    Class<?> owner = method.getDeclaringClass();
    // As with a lock, the method brings the manager of the class that declares it.
    LeaderSite site =
        new LeaderSite(
            beanClass,
            method,
            leader,
            inEffect(method).or(new Annotations(null, null, on(owner).manager())));
    if (overrider == null) {
      leaders.add(site);
      String obstacle = obstacle(method);
      if (obstacle != null) {
        problems.add(site + ": the container cannot call " + obstacle);
      }
    } else if (leaderOn(overrider) == null && Modifier.isAbstract(method.getModifiers())) {
      problems.add(
          "%s: the annotation in %s is not inherited; put it on the implementation"
              .formatted(site, owner.getName()));
    } else if (leaderOn(overrider) == null) {
      warnings.add(
          "%s has no effect: the method in %s is overridden by one without it, which never runs"
              .formatted(site, owner.getName()));
    }
  }

  private @Nullable Leader leaderOn(Method method) {
    for (Annotation annotation : written(method)) {
      if (annotation instanceof Leader leader) {
        return leader;
      }
    }
    return null;
  }

  /** For a method or class with no lock, on which our other annotations have nothing to act. */
  private void checkUnlocked(String where, Annotations own, boolean leads) {
    if (own.fenced() != null) {
      problems.add(
          "@Fenced on %s: no @Locked applies there, so there is no token to record; add @Locked, or remove @Fenced"
              .formatted(where));
    }
    if (!leads && own.manager() != null && !own.manager().value().isEmpty()) {
      String on = "@UseLockManager on " + where;
      unusedManagers.put(on, own.manager().value());
      warnings.add(
          on
              + " has no effect without @Locked or @Leader; what is injected takes @LockManagerName");
    }
  }

  private void add(Site site, @Nullable String obstacle) {
    Method method = site.method();
    boolean finalClass = Modifier.isFinal(beanClass.getModifiers());
    if (finalClass || Modifier.isFinal(method.getModifiers())) {
      anyFinal = true;
      obstacle =
          finalClass ? "a method of a final class; remove final" : "a final method; remove final";
    } else if (method.isDefault() && !defaultMethodsIntercepted && on(method).locked() != null) {
      obstacle = "a default method here; override it in the class, and annotate that";
    }
    if (obstacle != null) {
      problems.add(site + ": the container cannot intercept " + obstacle);
    }
    sites.add(site);
  }

  /** Why calls to a method never pass through interceptors, and the remedy; null if they do. */
  private @Nullable String obstacle(Method method) {
    int modifiers = method.getModifiers();
    if (Modifier.isStatic(modifiers)) {
      return "a static method; make it an instance method";
    }
    if (Site.has(method, CALLBACKS)) {
      return "a lifecycle callback or initializer; move the work to a method of another bean";
    }
    if (Site.has(beanClass, EJBS)) {
      return Modifier.isPublic(modifiers) || Site.has(method, TIMERS)
          ? null
          : "an EJB method that is not public; make it public";
    }
    if (Modifier.isPrivate(modifiers)) {
      return "a private method; remove private";
    }
    boolean visible =
        (modifiers & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
            || method.getDeclaringClass().getPackageName().equals(beanClass.getPackageName());
    return visible
        ? null
        : "a package-private method of another package; make it protected or public";
  }

  /** Annotations are inherited neither from interfaces nor by a method that overrides. */
  private void checkInherited(Method method, Method called) {
    Class<?> owner = method.getDeclaringClass();
    Annotations meant = owner.isInterface() ? on(method).or(on(owner)) : on(method);
    Annotations inEffect = inEffect(called);
    String annotation;
    String effect;
    if (meant.locked() != null && inEffect.locked() == null) {
      annotation = "@Locked";
      effect = "runs unlocked";
    } else if (meant.fenced() != null && inEffect.fenced() == null) {
      annotation = "@Fenced";
      effect = "runs unfenced";
    } else if (meant.manager() != null
        && (inEffect.locked() != null || (!method.equals(called) && leaderOn(called) != null))
        && on(called).manager() == null
        && !meant.manager().equals(inEffect.manager())) {
      annotation = "@UseLockManager";
      effect = inEffect.manager() == null ? "uses the default manager" : "uses its class's manager";
    } else {
      return;
    }
    String on = annotation + " on " + Site.where(beanClass, method);
    if (!method.equals(called) && !Modifier.isAbstract(method.getModifiers())) {
      warnings.add(
          "%s has no effect: the method in %s is overridden by one without it, which %s"
              .formatted(on, owner.getName(), effect));
    } else {
      problems.add(
          "%s: the container cannot intercept by an annotation in %s; put it on the implementation"
              .formatted(on, owner.getName()));
    }
  }

  private Annotations on(AnnotatedElement element) {
    return Annotations.among(written(element));
  }

  private Collection<Annotation> written(AnnotatedElement element) {
    Collection<Annotation> known = annotations.get(element);
    return known != null ? known : List.of(element.getAnnotations());
  }
}
