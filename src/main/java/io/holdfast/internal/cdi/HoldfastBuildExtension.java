package io.holdfast.internal.cdi;

import io.holdfast.ForLocks;
import io.holdfast.LockManagerName;
import io.holdfast.LockName;
import io.holdfast.Locked;
import io.holdfast.internal.cdi.Deployment.Configured;
import io.holdfast.internal.cdi.call.Apis;
import io.holdfast.internal.cdi.call.ApplicationBeans;
import io.holdfast.internal.cdi.plan.BeanScan;
import io.holdfast.internal.cdi.plan.Configuration;
import io.holdfast.internal.cdi.plan.Plans;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.build.compatible.spi.BeanInfo;
import jakarta.enterprise.inject.build.compatible.spi.BuildCompatibleExtension;
import jakarta.enterprise.inject.build.compatible.spi.ClassConfig;
import jakarta.enterprise.inject.build.compatible.spi.Discovery;
import jakarta.enterprise.inject.build.compatible.spi.Enhancement;
import jakarta.enterprise.inject.build.compatible.spi.MethodConfig;
import jakarta.enterprise.inject.build.compatible.spi.Parameters;
import jakarta.enterprise.inject.build.compatible.spi.Registration;
import jakarta.enterprise.inject.build.compatible.spi.ScannedClasses;
import jakarta.enterprise.inject.build.compatible.spi.SkipIfPortableExtensionPresent;
import jakarta.enterprise.inject.build.compatible.spi.Synthesis;
import jakarta.enterprise.inject.build.compatible.spi.SyntheticBeanCreator;
import jakarta.enterprise.inject.build.compatible.spi.SyntheticComponents;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.lang.model.declarations.ClassInfo;
import jakarta.inject.Named;
import jakarta.inject.Singleton;
import java.lang.annotation.Annotation;
import java.lang.annotation.AnnotationFormatError;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Adds Holdfast to Quarkus. The build checks what the annotations say by themselves; start-up
 * checks them again, with the configuration that the application really has.
 */
@SkipIfPortableExtensionPresent(HoldfastExtension.class)
public class HoldfastBuildExtension implements BuildCompatibleExtension {
  private static final String CLASSES = "classes";
  private static final String DEFAULT_BEAN = "io.quarkus.arc.DefaultBean";

  private final Set<String> beanClasses = new TreeSet<>();

  public HoldfastBuildExtension() {
    ExtensionCheck.run();
  }

  @Discovery
  public void addBeans(ScannedClasses classes) {
    Beans.ALWAYS.forEach(type -> classes.add(type.getName()));
    classes.add(NamedManagerProducer.class.getName());
    classes.add(LeaderHooks.class.getName());
    // Without its class in the index, Quarkus takes a qualifier for @Default.
    List.of(Locked.class, LockName.class, LockManagerName.class, ForLocks.class, LastHook.class)
        .forEach(type -> classes.add(type.getName()));
    // Every Quarkus has the annotation's class, but only this extension makes it a binding.
    if (Apis.present("io.quarkus.narayana.jta.QuarkusTransaction")) {
      Beans.TRANSACTIONAL.forEach(type -> classes.add(type.getName()));
    }
    if (Beans.HEALTH) {
      classes.add(ReadinessProducer.class.getName());
    }
  }

  /** Lets {@code @Any LockManager} find the default manager, and no second bean. */
  @Enhancement(types = NamedManagerProducer.class)
  public void yieldToDefaultManager(MethodConfig method) throws ClassNotFoundException {
    if (method.info().hasAnnotation(Produces.class) && Apis.present(DEFAULT_BEAN)) {
      method.addAnnotation(Class.forName(DEFAULT_BEAN).asSubclass(Annotation.class));
    }
  }

  /**
   * Gives each leader's bean a name, since Quarkus removes a bean that has none if nothing injects
   * it. It ignores an {@code @Unremovable} that an extension adds. The method may be inherited, so
   * every annotated class is a candidate.
   */
  @Enhancement(types = Object.class, withSubtypes = true, withAnnotations = Annotation.class)
  public void keepLeaders(ClassConfig type) {
    String name = type.info().name();
    if (hasLeader(name) && !isNamed(type.info())) {
      type.addAnnotation(NamedLiteral.of("holdfast-leader-" + name.replace('.', '-')));
    }
  }

  private static boolean hasLeader(String className) {
    try {
      return BeanScan.hasLeader(
          Class.forName(className, false, Thread.currentThread().getContextClassLoader()));
    } catch (ClassNotFoundException | LinkageError | AnnotationFormatError unreadable) {
      return false; // It may be any class of any library, and must not fail the build.
    }
  }

  /** A stereotype may name it too. */
  private static boolean isNamed(ClassInfo type) {
    return type.hasAnnotation(Named.class)
        || type.hasAnnotation(annotation -> annotation.declaration().hasAnnotation(Named.class));
  }

  @Registration(types = Object.class)
  public void collect(BeanInfo bean) {
    if (bean.isClassBean() && !bean.isInterceptor()) {
      beanClasses.add(bean.declaringClass().name());
    }
  }

  /** Fails here, as by validation Quarkus has stopped at the first private method it met. */
  @Synthesis
  public void addRuntime(SyntheticComponents components) {
    List<BeanScan> scans = scan(beanClasses, Thread.currentThread().getContextClassLoader());
    Plans.check(
        scans, new Configuration(null, null), List.of(), dataSource -> null, leader -> null);
    components
        .addBean(LockRuntime.class)
        .type(LockRuntime.class)
        .scope(Singleton.class)
        // Wins over ExtensionCheck's stand-in, which Quarkus would discover in a shaded library.
        .alternative(true)
        .priority(0)
        .withParam(CLASSES, scans.stream().map(s -> s.beanClass().getName()).toArray(String[]::new))
        .createWith(RuntimeCreator.class);
  }

  private static List<BeanScan> scan(Collection<String> classNames, ClassLoader loader) {
    List<BeanScan> scans = new ArrayList<>();
    for (String name : classNames) {
      try {
        scans.add(BeanScan.of(Class.forName(name, false, loader)));
      } catch (ClassNotFoundException | LinkageError | TypeNotPresentException unreadable) {
        // Generated by this build, or it names an absent library. Its first call is checked.
      }
    }
    scans.removeIf(scan -> !scan.relevant());
    return scans;
  }

  /** Runs in the application, not in the build. */
  public static class RuntimeCreator implements SyntheticBeanCreator<LockRuntime> {
    @Override
    public LockRuntime create(Instance<Object> beans, Parameters parameters) {
      List<String> classNames = List.of(parameters.get(CLASSES, String[].class));
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      ApplicationBeans application =
          new ApplicationBeans(beans.select(BeanManager.class).get(), List.of(), Map.of());
      return new LockRuntime(
          application, () -> Configured.read().check(scan(classNames, loader), application));
    }
  }
}
