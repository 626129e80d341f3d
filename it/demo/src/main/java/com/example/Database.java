package com.example;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.narayana.NarayanaTransactionIntegration;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.sql.SQLException;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** What an application server would bring: a pool whose connections join the JTA transaction. */
@ApplicationScoped
public class Database {

  /** This is the application's one data source, so {@code @Fenced} uses it. */
  @Produces
  @ApplicationScoped
  AgroalDataSource open(
      @ConfigProperty(name = "database.url") String url,
      TransactionManager manager,
      TransactionSynchronizationRegistry registry)
      throws SQLException {
    AgroalDataSourceConfigurationSupplier settings = new AgroalDataSourceConfigurationSupplier();
    settings
        .connectionPoolConfiguration()
        .maxSize(10)
        .transactionIntegration(new NarayanaTransactionIntegration(manager, registry))
        .connectionFactoryConfiguration()
        .jdbcUrl(url);
    return AgroalDataSource.from(settings);
  }

  void close(@Disposes AgroalDataSource pool) {
    pool.close();
  }
}
