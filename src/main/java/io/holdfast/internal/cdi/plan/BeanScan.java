package io.holdfast.internal.cdi.plan;

import static java.lang.System.Logger.Level.WARNING;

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
import org.jspecify.annotations.Nullable;

/**
 * The locked methods of one bean class, and those that were meant to be locked but would not be.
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
  private final List<String> problems = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private final InjectedNames injectedNames;
  private boolean anyFinal;

  private BeanScan(
      Class<?> beanClass,
      Map<AnnotatedElement, Collection<Annotation>> annotations,
      boolean defaultMethodsIntercepted) {
    this.beanClass = beanClass;
    this.annotations = annotations;
    this.defaultMethodsIntercepted = defaultMethodsIntercepted;
    this.injectedNames = new InjectedNames(beanClass);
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

  public Class<?> beanClass() {
    return beanClass;
  }

  /** Whether the class has anything to do with Holdfast's annotations. */
  public boolean relevant() {
    return !sites.isEmpty() || !problems.isEmpty() || !warnings.isEmpty() || injectedNames.any();
  }

  /** Whether a locked method is final, which Weld refuses in its own words if it gets that far. */
  public boolean anyFinal() {
    return anyFinal;
  }

  /** Plans each locked method, and adds to {@code found} whatever is wrong with the class. */
  List<Plan> plan(Configuration config, List<String> found) {
    if (config.known()) {
      warnings.forEach(warning -> LOG.log(WARNING, warning));
    }
    found.addAll(problems);
    injectedNames.check(config, found);
    return sites.stream().map(site -> new Planner(site, config, found).plan()).toList();
  }

  private void scan() {
    Locked onClass = binding(beanClass);
    List<Method> methods = Methods.of(beanClass);
    if (onClass == null
        && methods.stream()
            .allMatch(m -> binding(m) == null && binding(m.getDeclaringClass()) == null)) {
      return; // Most beans, whose generic signatures may name classes that are absent.
    }
    Map<List<Object>, Method> implementations = new HashMap<>();
    for (Method method : methods) {
      Method overrider =
          Methods.inheritable(method)
              ? implementations.putIfAbsent(Methods.signature(beanClass, method), method)
              : null;
      Locked onMethod = binding(method);
      if (overrider != null) {
        if (onClass == null && binding(overrider) == null) {
          overridden(method, onMethod);
        }
      } else if (onMethod != null) {
        add(new Site(beanClass, method, onMethod), obstacle(method));
      } else if (onClass != null && obstacle(method) == null && !Site.has(method, OPT_OUT)) {
        add(new Site(beanClass, method, onClass), null);
      } else if (onClass == null && method.isDefault()) {
        notInherited(method, binding(method.getDeclaringClass()));
      }
    }
  }

  private void add(Site site, @Nullable String obstacle) {
    Method method = site.method();
    boolean finalClass = Modifier.isFinal(beanClass.getModifiers());
    if (finalClass || Modifier.isFinal(method.getModifiers())) {
      anyFinal = true;
      obstacle =
          finalClass ? "a method of a final class; remove final" : "a final method; remove final";
    } else if (method.isDefault() && !defaultMethodsIntercepted && binding(method) != null) {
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
  private void overridden(Method method, @Nullable Locked onMethod) {
    Class<?> owner = method.getDeclaringClass();
    Locked meant = onMethod == null && owner.isInterface() ? binding(owner) : onMethod;
    if (meant == null) {
      return;
    }
    if (Modifier.isAbstract(method.getModifiers())) {
      notInherited(method, meant);
    } else {
      warnings.add(
          "%s has no effect: the method in %s is overridden by one without it, which runs unlocked"
              .formatted(new Site(beanClass, method, meant), owner.getName()));
    }
  }

  private void notInherited(Method method, @Nullable Locked meant) {
    if (meant != null) {
      problems.add(
          "%s: the container cannot intercept by an annotation in %s; put it on the implementation"
              .formatted(new Site(beanClass, method, meant), method.getDeclaringClass().getName()));
    }
  }

  private @Nullable Locked binding(AnnotatedElement element) {
    Collection<Annotation> known = annotations.get(element);
    return Bindings.among(known != null ? known : List.of(element.getAnnotations()));
  }
}
