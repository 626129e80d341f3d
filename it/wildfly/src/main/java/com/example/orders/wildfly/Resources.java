package com.example.orders.wildfly;

import jakarta.annotation.Resource;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import javax.sql.DataSource;

/** Offers the data source from {@code configure.cli} for injection. */
@Dependent
public class Resources {
  @Produces
  @Resource(lookup = "java:/jdbc/orders")
  @SuppressWarnings("NullAway.Init") // The server sets it.
  DataSource dataSource;
}
