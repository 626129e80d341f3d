package io.holdfast.bench;

import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.jta.cdi.TransactionExtension;
import com.arjuna.ats.jta.common.JTAEnvironmentBean;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.security.NamePrincipal;
import io.agroal.narayana.NarayanaTransactionIntegration;
import io.holdfast.internal.cdi.HoldfastExtension;
import io.holdfast.testing.DatabaseServer;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import java.nio.file.Path;
import java.sql.SQLException;
import javax.sql.DataSource;

/** A {@link Ledger} on Weld SE, with Narayana's transactions. */
final class LedgerApplication implements AutoCloseable {
  static {
    System.setProperty("org.jboss.logging.provider", "slf4j"); // which discards everything
    Path log = Path.of(System.getProperty("bench.home", "."), "target", "narayana");
    arjPropertyManager.getObjectStoreEnvironmentBean().setObjectStoreDir(log.toString());
    arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
  }

  private final SeContainer container;

  LedgerApplication(Address redis, DataSource accounts) {
    System.setProperty("holdfast.url", redis.url());
    try {
      container =
          SeContainerInitializer.newInstance()
              .disableDiscovery()
              .addBeanClasses(Ledger.class)
              .addExtensions(
                  new HoldfastExtension(), new TransactionExtension(), new Accounts(accounts))
              .initialize();
    } finally {
      System.clearProperty("holdfast.url");
    }
  }

  /** Makes a pool whose connections join the JTA transaction without XA, as Quarkus's do. */
  static AgroalDataSource pool(DatabaseServer server) throws SQLException {
    JTAEnvironmentBean jta = jtaPropertyManager.getJTAEnvironmentBean();
    var settings = new AgroalDataSourceConfigurationSupplier();
    settings
        .connectionPoolConfiguration()
        .maxSize(1)
        .transactionIntegration(
            new NarayanaTransactionIntegration(
                jta.getTransactionManager(), jta.getTransactionSynchronizationRegistry()))
        .connectionFactoryConfiguration()
        .jdbcUrl(server.url())
        .principal(new NamePrincipal(server.user()));
    return AgroalDataSource.from(settings);
  }

  Ledger ledger() {
    return container.select(Ledger.class).get();
  }

  @Override
  public void close() {
    container.close();
  }

  /** Adds the data source as a bean. */
  static class Accounts implements Extension {
    private final DataSource source;

    Accounts(DataSource source) {
      this.source = source;
    }

    void add(@Observes AfterBeanDiscovery event) {
      event
          .addBean()
          .types(DataSource.class)
          .scope(ApplicationScoped.class)
          .createWith(c -> source);
    }
  }
}
