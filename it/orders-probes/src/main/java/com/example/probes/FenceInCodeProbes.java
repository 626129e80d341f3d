package com.example.probes;

import io.holdfast.Hold;
import io.holdfast.LockHandle;
import io.holdfast.LockManager;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.transaction.UserTransaction;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;

/** Calls {@code Hold.fence} with connections from the runtime's pool. */
@RequestScoped
@Path("probes/fenced")
public class FenceInCodeProbes {
  @Inject LockManager locks;
  @Inject DataSource pool;
  @Inject UserTransaction transaction;

  @POST
  @Path("code-jta/{name}")
  public String inJtaTransaction(@PathParam("name") String name) {
    return Stage.outcome(
        name,
        () -> {
          transaction.begin();
          try (Connection connection = pool.getConnection()) {
            fence(name, locks.getLock(name).lockForTransaction(Duration.ZERO), connection);
          } catch (Exception e) {
            transaction.rollback();
            throw e;
          }
          transaction.commit();
        });
  }

  @POST
  @Path("code-jdbc/{name}")
  public String inJdbcTransaction(@PathParam("name") String name) {
    return Stage.outcome(
        name,
        () -> {
          try (LockHandle hold = locks.getLock(name).acquire(Duration.ZERO);
              Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            try {
              fence(name, hold, connection);
              connection.commit();
            } finally {
              connection.rollback();
              connection.setAutoCommit(true);
            }
          }
        });
  }

  @POST
  @Path("auto-commit/{name}")
  public String inAutoCommit(@PathParam("name") String name) {
    return Stage.outcome(
        name,
        () -> {
          try (LockHandle hold = locks.getLock(name).acquire(Duration.ZERO);
              Connection connection = pool.getConnection()) {
            fence(name, hold, connection);
          }
        });
  }

  private static void fence(String name, Hold hold, Connection connection) throws SQLException {
    hold.fence(connection);
    Stage.note(name + ".token", hold.token());
  }
}
