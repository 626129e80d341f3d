package com.example.ee.wildfly;

import com.example.ee.NotDefault;
import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Named;
import javax.sql.DataSource;

/**
 * Gives the probes' second data source JNDI names in the application and the module, and a bean
 * name.
 */
@ApplicationScoped
public class ArchiveNames {
  @Resource(name = "java:app/env/archive", lookup = "java:/jdbc/archive")
  DataSource dataSource;

  @Resource(name = "java:module/env/archive", lookup = "java:/jdbc/archive")
  DataSource inModule;

  @Produces
  @Named("archive")
  @NotDefault
  DataSource bean() {
    return dataSource;
  }
}
