package io.holdfast.internal.cdi;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.stream.Collectors.toSet;

import io.holdfast.ForLocks;
import io.holdfast.LockLost;
import io.holdfast.LockManagerName;
import io.holdfast.internal.cdi.call.ApplicationBeans;
import io.holdfast.internal.cdi.call.Jndi;
import io.holdfast.internal.cdi.template.ConfigText;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.runtime.Container;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.internal.observe.Observers;
import io.holdfast.internal.text.Text;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.util.AnnotationLiteral;
import java.lang.annotation.Annotation;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.JedisClientConfig;

/** Gathers what the managers take from the container: threads, events and optional beans. */
final class ContainerHost {
  private static final System.Logger LOG = System.getLogger(ContainerHost.class.getName());

  private final ApplicationBeans application;
  private final ConfigText text;
  private final Instance<Object> beans;
  private final Event<LockLost> events;
  private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

  /** The second name is WildFly's, for threads on which it has no {@code java:comp}. */
  private final Optional<ThreadFactory> managedThreads =
      Jndi.find("java:comp/DefaultManagedThreadFactory", ThreadFactory.class)
          .or(() -> Jndi.find("java:jboss/ee/concurrency/factory/default", ThreadFactory.class));

  ContainerHost(ApplicationBeans application, ConfigText text) {
    this.application = application;
    this.text = text;
    this.beans = application.manager().createInstance();
    this.events = application.manager().getEvent().select(LockLost.class);
  }

  /**
   * @param tagged whether metrics say which manager they are from
   */
  Host host(Settings settings, boolean tagged, Container container) {
    String executor = settings.watchdogExecutor();
    return new Host(
        this::newThread,
        executor == null ? null : watchdog(executor, settings.key("watchdog.executor")),
        this::fire,
        Observers.create(
            type -> resolve(beans.select(type)).map(Object.class::cast),
            tagged ? settings.name() : null),
        clientConfig(settings.name()),
        container);
  }

  /** As with the settings, one manager's credentials are never sent to another's server. */
  private @Nullable Object clientConfig(String manager) {
    Set<Bean<?>> own =
        application.matching(JedisClientConfig.class, new ForLocksLiteral()).stream()
            .filter(bean -> servedBy(bean).equals(manager))
            .collect(toSet());
    return own.isEmpty() ? null : application.instance(JedisClientConfig.class, own);
  }

  private String servedBy(Bean<?> bean) {
    for (Annotation qualifier : bean.getQualifiers()) {
      if (qualifier instanceof LockManagerName named) {
        return text.expand(named.value()).strip();
      }
    }
    return "";
  }

  private Thread newThread(Runnable work) {
    // WildFly gives a managed thread the class loader of whichever thread asked for it, which may
    // be one of ours that has none of the application's. CDI there finds its container by it.
    Runnable task =
        () -> {
          Thread.currentThread().setContextClassLoader(loader);
          work.run();
        };
    try {
      Thread managed = managedThreads.map(factory -> factory.newThread(task)).orElse(null);
      if (managed != null) {
        return managed;
      }
    } catch (IllegalStateException expected) {
      // The factory has stopped, but locks are still in use.
    }
    return Host.plain().threads().newThread(task);
  }

  private ScheduledExecutorService watchdog(String name, String key) {
    Set<Bean<?>> named =
        application.matching(ScheduledExecutorService.class, NamedLiteral.of(name));
    if (!named.isEmpty()) {
      return application.instance(ScheduledExecutorService.class, named);
    }
    return Jndi.find(name, ScheduledExecutorService.class)
        .orElseThrow(
            () ->
                new DeploymentException(
                    ("%s: '%s' is neither the JNDI name nor the bean name"
                            + " of a ScheduledExecutorService; correct it, or remove the setting")
                        .formatted(key, Text.printable(name))));
  }

  /**
   * Asynchronous observers go first, so that a slow or failing synchronous one cannot stop them.
   */
  private void fire(LockLost lost) {
    try {
      events.fireAsync(lost).whenComplete((event, failure) -> report(lost, failure));
    } catch (RuntimeException e) {
      report(lost, e);
    }
    try {
      events.fire(lost);
    } catch (RuntimeException e) {
      report(lost, e);
    }
  }

  private static void report(LockLost lost, @Nullable Throwable failure) {
    if (failure != null) {
      // At the last hook, the observers' beans are usually gone.
      LOG.log(
          lost.reason() == LockLost.Reason.SHUTDOWN ? DEBUG : WARNING,
          "An observer of the loss of lock '" + Text.printable(lost.lockName()) + "' failed",
          failure);
    }
  }

  private static <T> Optional<T> resolve(Instance<T> bean) {
    return bean.isResolvable() ? Optional.ofNullable(bean.get()) : Optional.empty();
  }

  private static final class ForLocksLiteral extends AnnotationLiteral<ForLocks>
      implements ForLocks {
    private static final long serialVersionUID = 1L;
  }
}
