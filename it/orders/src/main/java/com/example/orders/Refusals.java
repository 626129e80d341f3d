package com.example.orders;

import io.holdfast.LockException;
import io.holdfast.LockUnavailableException;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;
import java.lang.System.Logger.Level;

/** Turns each reason for refusing a request into an HTTP status. Nothing was changed in any. */
public final class Refusals {
  private static final System.Logger LOG = System.getLogger(Refusals.class.getName());

  private Refusals() {}

  /** Busy or lost is 409, and no Redis is 503. */
  @Provider
  public static class NoLock implements ExceptionMapper<LockException> {
    @Override
    public Response toResponse(LockException e) {
      // The message names hosts and threads, so it goes to the log and not to the client.
      LOG.log(Level.INFO, e.getMessage());
      return e instanceof LockUnavailableException
          ? refuse(503, "Locking is unavailable")
          : refuse(409, "Another request is changing this article");
    }
  }

  /** A write that the database fenced off is 409. */
  @Provider
  public static class StaleToken implements ExceptionMapper<StaleTokenException> {
    @Override
    public Response toResponse(StaleTokenException e) {
      return refuse(409, "A later request has overtaken this one");
    }
  }

  /** An order that cannot be met is 422. */
  @Provider
  public static class SoldOut implements ExceptionMapper<SoldOutException> {
    @Override
    public Response toResponse(SoldOutException e) {
      return refuse(422, "Sold out");
    }
  }

  private static Response refuse(int status, String reason) {
    return Response.status(status).type(MediaType.TEXT_PLAIN).entity(reason).build();
  }
}
