package io.holdfast.internal.cdi;

import io.holdfast.LockManager;
import io.holdfast.LockManagerName;
import io.holdfast.Locked;
import io.holdfast.internal.cdi.Deployment.Configured;
import io.holdfast.internal.cdi.call.ApplicationBeans;
import io.holdfast.internal.cdi.call.ApplicationBeans.ClassBean;
import io.holdfast.internal.cdi.plan.BeanScan;
import io.holdfast.internal.config.ManagerSettings;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Specializes;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.BeforeBeanDiscovery;
import jakarta.enterprise.inject.spi.BeforeShutdown;
import jakarta.enterprise.inject.spi.Decorator;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.ProcessBean;
import jakarta.enterprise.inject.spi.ProcessInjectionTarget;
import jakarta.enterprise.inject.spi.ProcessManagedBean;
import jakarta.enterprise.inject.spi.ProcessObserverMethod;
import jakarta.enterprise.inject.spi.ProcessSessionBean;
import jakarta.enterprise.inject.spi.ProcessSyntheticAnnotatedType;
import jakarta.enterprise.inject.spi.SessionBeanType;
import jakarta.enterprise.inject.spi.WithAnnotations;
import jakarta.enterprise.util.AnnotationLiteral;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds Holdfast to Weld and to Jakarta EE servers. Bean discovery finds it; a test that turns
 * discovery off adds it by hand.
 */
public class HoldfastExtension implements Extension {
  private final Map<Class<?>, BeanScan> scans = new ConcurrentHashMap<>();
  private final Queue<Bean<?>> discovered = new ConcurrentLinkedQueue<>();
  private final Map<Class<?>, ClassBean> classBeans = new ConcurrentHashMap<>();
  private final Set<Class<?>> specialized = ConcurrentHashMap.newKeySet();
  private final LeaderObservers leaderObservers = new LeaderObservers();
  private volatile @Nullable Configured configured;
  private volatile @Nullable LockRuntime runtime;

  public HoldfastExtension() {
    ExtensionCheck.extensionCreated();
  }

  void addBeans(@Observes BeforeBeanDiscovery event, BeanManager beans) {
    // The overload that takes a class would not record this extension as the source.
    Stream.concat(Beans.ALWAYS.stream(), Beans.TRANSACTIONAL.stream())
        .forEach(type -> event.addAnnotatedType(beans.createAnnotatedType(type), type.getName()));
  }

  /** A shaded jar, or a test that scans packages, would otherwise have each bean twice. */
  void vetoDiscoveredCopies(
      @Observes @WithAnnotations({Dependent.class, Locked.class}) ProcessAnnotatedType<?> event) {
    Class<?> type = event.getAnnotatedType().getJavaClass();
    boolean ours =
        Beans.ALWAYS.contains(type)
            || Beans.TRANSACTIONAL.contains(type)
            || type == LastHook.class
            || type == LeaderHooks.class
            || type == NamedManagerProducer.class
            || type == ExtensionCheck.Scanned.class
            || (Beans.HEALTH && type == ReadinessProducer.class);
    if (ours
        && !(event instanceof ProcessSyntheticAnnotatedType<?> added
            && added.getSource() instanceof HoldfastExtension)) {
      event.veto();
    }
  }

  /** This event covers beans, EJBs, and components such as servlets that are not beans. */
  void scan(@Observes ProcessInjectionTarget<?> event) {
    AnnotatedType<?> type = event.getAnnotatedType();
    BeanScan scan = BeanScan.of(type);
    if (scan.relevant()) {
      scans.put(type.getJavaClass(), scan);
    }
  }

  void collect(@Observes ProcessBean<?> event) {
    // A decorator has the types of the beans that it decorates, but cannot be looked up.
    if (!(event.getBean() instanceof Decorator)) {
      discovered.add(event.getBean());
    }
    if (event instanceof ProcessManagedBean<?> managed) {
      SessionBeanType ejbType =
          event instanceof ProcessSessionBean<?> ejb ? ejb.getSessionBeanType() : null;
      classBeans.put(
          managed.getAnnotatedBeanClass().getJavaClass(), new ClassBean(event.getBean(), ejbType));
      if (managed.getAnnotatedBeanClass().isAnnotationPresent(Specializes.class)) {
        specialized.add(managed.getAnnotatedBeanClass().getJavaClass().getSuperclass());
      }
    }
  }

  void noteObserver(@Observes ProcessObserverMethod<?, ?> event) {
    leaderObservers.note(event.getObserverMethod());
  }

  void addRuntime(@Observes AfterBeanDiscovery event, BeanManager manager) {
    // Weld announces a bean that another specializes, although it is disabled and must not lead.
    scans.values().removeIf(scan -> scan.anyLeader() && specialized.contains(scan.beanClass()));
    ApplicationBeans beans = new ApplicationBeans(manager, discovered, classBeans);
    LockRuntime created = new LockRuntime(beans, () -> configured().check(scans.values(), beans));
    runtime = created;
    event
        .addBean()
        .types(LockRuntime.class, Object.class)
        .scope(Dependent.class)
        .createWith(context -> created);
    leaderObservers.add(
        event,
        scans.values().stream().filter(scan -> classBeans.containsKey(scan.beanClass())).toList(),
        created);
    ManagerSettings settings = configured().settings();
    // Only where it is needed, since a second bean makes "@Any LockManager" ambiguous.
    if ((settings != null && settings.anyNamed())
        || scans.values().stream().anyMatch(BeanScan::namesAManager)) {
      event
          .addBean()
          .types(LockManager.class, Object.class)
          .qualifiers(new AnyManagerName(), Any.Literal.INSTANCE)
          .scope(Dependent.class)
          .produceWith(
              lookUp ->
                  LockProducers.managerFor(lookUp.select(InjectionPoint.class).get(), created));
    }
    if (Beans.HEALTH && settings != null && ReadinessCheck.isWanted(settings)) {
      event.addBean(new ReadinessBean(created));
    }
    // Weld would stop at the first final method, before we could list all that is wrong.
    if (scans.values().stream().anyMatch(BeanScan::anyFinal)) {
      check(event::addDefinitionError);
    }
  }

  void validate(@Observes AfterDeploymentValidation event) {
    check(event::addDeploymentProblem);
  }

  /** The only hook that follows every {@code @PreDestroy} of the application. */
  void close(@Observes BeforeShutdown event) {
    LockRuntime created = runtime;
    if (created != null) {
      created.close();
    }
  }

  private void check(Consumer<Throwable> failure) {
    LockRuntime created = runtime;
    try {
      if (created != null) {
        created.deployment();
      }
    } catch (DeploymentException e) {
      failure.accept(e);
    }
  }

  private Configured configured() {
    Configured read = configured;
    if (read == null) {
      read = Configured.read();
      configured = read;
    }
    return read;
  }

  /** The qualifier's value is non-binding. */
  private static final class AnyManagerName extends AnnotationLiteral<LockManagerName>
      implements LockManagerName {
    private static final long serialVersionUID = 1L;

    @Override
    public String value() {
      return "";
    }
  }
}
