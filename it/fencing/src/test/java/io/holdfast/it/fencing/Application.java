package io.holdfast.it.fencing;

import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.jta.cdi.TransactionExtension;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.AgroalConnectionFactoryConfiguration.TransactionIsolation;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import io.agroal.api.transaction.TransactionIntegration;
import io.agroal.narayana.NarayanaTransactionIntegration;
import io.holdfast.internal.cdi.HoldfastExtension;
import io.holdfast.testing.JdbcSpy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import java.sql.SQLException;
import java.util.UUID;
import javax.sql.DataSource;
import org.jboss.weld.environment.se.Weld;
import org.jboss.weld.environment.se.WeldContainer;

/** Weld SE with Narayana, and a pool of XA connections as its one data source. */
final class Application implements AutoCloseable {
  static {
    arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
    arjPropertyManager.getObjectStoreEnvironmentBean().setObjectStoreDir("target/narayana");
    System.setProperty("holdfast.url", "memory:");
    System.setProperty("holdfast.shutdown.grace", "0");
  }

  final JdbcSpy spy = new JdbcSpy();
  private final AgroalDataSource pool;
  private final WeldContainer container;

  Application(Database database, Isolation isolation, Class<?> bean) throws SQLException {
    pool =
        pool(
            database,
            isolation,
            new NarayanaTransactionIntegration(
                jtaPropertyManager.getJTAEnvironmentBean().getTransactionManager(),
                jtaPropertyManager
                    .getJTAEnvironmentBean()
                    .getTransactionSynchronizationRegistry()));
    container =
        new Weld(UUID.randomUUID().toString())
            .disableDiscovery()
            .skipShutdownHook()
            .addBeanClass(bean)
            .addExtensions(
                new HoldfastExtension(),
                new TransactionExtension(),
                new Bean(spy.watch(DataSource.class, pool)))
            .initialize();
  }

  <T> T get(Class<T> type) {
    return container.select(type).get();
  }

  @Override
  public void close() {
    container.close();
    pool.close();
  }

  private static AgroalDataSource pool(
      Database database, Isolation isolation, TransactionIntegration transactions)
      throws SQLException {
    var settings = new AgroalDataSourceConfigurationSupplier();
    settings
        .connectionPoolConfiguration()
        .maxSize(4)
        .transactionIntegration(transactions)
        .connectionFactoryConfiguration()
        .connectionProviderClass(database.xaDataSource())
        .jdbcUrl(database.url())
        .principal(new NamePrincipal("root"))
        .credential(new SimplePassword(""))
        .jdbcTransactionIsolation(TransactionIsolation.fromLevel(isolation.level));
    return AgroalDataSource.from(settings);
  }

  /** Adds the pool as a bean. */
  static class Bean implements Extension {
    private final DataSource pool;

    Bean(DataSource pool) {
      this.pool = pool;
    }

    void add(@Observes AfterBeanDiscovery event) {
      event.addBean().types(DataSource.class).scope(ApplicationScoped.class).createWith(c -> pool);
    }
  }
}
