package com.example.orders.payara;

import jakarta.annotation.Resource;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import javax.sql.DataSource;

/** Offers the data source from {@code configure.asadmin} for injection. */
@Dependent
public class Resources {
  @Produces
  @Resource(lookup = "jdbc/orders")
  @SuppressWarnings("NullAway.Init") // The server sets it.
  DataSource dataSource;
}
