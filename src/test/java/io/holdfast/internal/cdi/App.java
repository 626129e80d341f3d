package io.holdfast.internal.cdi;

import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.jta.cdi.TransactionExtension;
import io.holdfast.LockManager;
import io.holdfast.LockManagerName;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.smallrye.config.inject.ConfigExtension;
import io.smallrye.faulttolerance.FaultToleranceExtension;
import io.smallrye.faulttolerance.metrics.MetricsIntegration;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.util.AnnotationLiteral;
import java.lang.annotation.Annotation;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import javax.sql.DataSource;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.config.spi.ConfigProviderResolver;
import org.jboss.weld.environment.se.ContainerLifecycleObserver;
import org.jboss.weld.environment.se.Weld;
import org.jboss.weld.environment.se.WeldContainer;

/** A Weld container with its own configuration, and a second manager that plays another node. */
final class App implements AutoCloseable {
  /** A bean whose only qualifier is {@code @Named} would be {@code @Default} too. */
  private static final Annotation NOT_BY_DEFAULT = new NameLiteral("");

  final Weld weld;
  private final Map<String, String> settings = new HashMap<>();
  private final Map<Annotation, FenceDatabase> dataSources = new HashMap<>();
  private WeldContainer container;
  private LockManager other;

  App(Class<?>... beans) {
    this(new Weld(UUID.randomUUID().toString()).disableDiscovery().skipShutdownHook(), beans);
    weld.addExtension(new HoldfastExtension());
  }

  App(Weld weld, Class<?>... beans) {
    this.weld = weld.addBeanClasses(beans);
    settings.put("holdfast.url", "memory:" + UUID.randomUUID());
  }

  App with(String key, String value) {
    settings.put(key, value);
    return this;
  }

  /** Adds SmallRye Fault Tolerance. */
  App faultTolerant() {
    // It reads settings at the first call, from a configuration that must exist by then.
    ConfigProvider.getConfig();
    weld.addExtensions(new FaultToleranceExtension(MetricsIntegration.NOOP), new ConfigExtension());
    return this;
  }

  /** Adds Narayana. */
  App transactional() {
    arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
    arjPropertyManager.getObjectStoreEnvironmentBean().setObjectStoreDir("target/narayana");
    weld.addExtension(new TransactionExtension());
    return this;
  }

  /** Makes the database the application's default data source. */
  App with(FenceDatabase database) {
    return with(Default.Literal.INSTANCE, database);
  }

  App with(Annotation qualifier, FenceDatabase database) {
    dataSources.put(qualifier, database);
    return this;
  }

  /** Adds a manager with a store of its own. */
  App withManager(String name) {
    return with("holdfast.managers." + name + ".url", "memory:" + UUID.randomUUID());
  }

  App start() {
    Config config =
        new SmallRyeConfigBuilder()
            .addDefaultInterceptors()
            .withSources(new PropertiesConfigSource(settings, "test", 100))
            .build();
    dataSources.forEach(
        (qualifier, database) ->
            weld.addContainerLifecycleObserver(
                ContainerLifecycleObserver.afterBeanDiscovery(
                    event ->
                        event
                            .addBean()
                            .id(qualifier.toString())
                            .types(DataSource.class)
                            .qualifiers(qualifier, NOT_BY_DEFAULT)
                            .createWith(context -> database.pool()))));
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    ClassLoader own = new ClassLoader(before) {};
    ConfigProviderResolver.instance().registerConfig(config, own);
    thread.setContextClassLoader(own);
    try {
      container = weld.initialize();
    } finally {
      thread.setContextClassLoader(before);
      ConfigProviderResolver.instance().releaseConfig(config);
    }
    return this;
  }

  WeldContainer container() {
    return container;
  }

  <T> T get(Class<T> type) {
    return container.select(type).get();
  }

  LockManager locks() {
    return get(LockManager.class);
  }

  LockManager locks(String manager) {
    return container.select(LockManager.class, new NameLiteral(manager)).get();
  }

  synchronized LockManager other() {
    if (other == null) {
      Map<String, String> shared = new HashMap<>(settings);
      shared.keySet().retainAll(Set.of("holdfast.url", "holdfast.topology", "holdfast.prefix"));
      shared.put("holdfast.shutdown.grace", "0");
      other = LockManager.create(shared);
    }
    return other;
  }

  boolean isLocked(String name) {
    return other().getLock(name).isLocked();
  }

  int waiters(String name) {
    return other().getLock(name).info().waiters();
  }

  void stopContainer() {
    if (container.isRunning()) {
      container.shutdown();
    }
  }

  @Override
  public void close() {
    stopContainer();
    synchronized (this) {
      if (other != null) {
        other.close();
      }
    }
  }

  private static final class NameLiteral extends AnnotationLiteral<LockManagerName>
      implements LockManagerName {
    private static final long serialVersionUID = 1L;
    private final String value;

    NameLiteral(String value) {
      this.value = value;
    }

    @Override
    public String value() {
      return value;
    }
  }
}
