package com.example.orders;

import static jakarta.ws.rs.core.Response.Status.CONFLICT;
import static jakarta.ws.rs.core.Response.Status.GONE;

import io.holdfast.DistributedLock;
import io.holdfast.LockManager;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Lets one user at a time edit an article, across requests that may reach any node. The key is a
 * secret, so it travels in a header and stays out of access logs.
 */
@ApplicationScoped
@Path("articles/{sku: [\\w-]{1,64}}/edit")
@Produces(MediaType.TEXT_PLAIN)
public class EditsResource {
  private static final String KEY = "Edit-Key";
  private static final Duration LEASE = Duration.ofMinutes(10);

  @Inject LockManager locks;

  /** Answers with the key, or 409 while someone else is editing. */
  @POST
  public Response reserve(@PathParam("sku") String sku, @QueryParam("user") @Nullable String user) {
    return lock(sku)
        .tryReserve(required("user", user), LEASE)
        .map(reservation -> Response.ok(reservation.key()))
        .orElseGet(() -> Response.status(CONFLICT))
        .build();
  }

  /** Keeps the article for another ten minutes. Answers 410 if the reservation has ended. */
  @PUT
  public Response extend(@PathParam("sku") String sku, @HeaderParam(KEY) @Nullable String key) {
    return doneOrGone(lock(sku).extendReservation(required(KEY, key), LEASE).isPresent());
  }

  @DELETE
  public Response cancel(@PathParam("sku") String sku, @HeaderParam(KEY) @Nullable String key) {
    return doneOrGone(lock(sku).cancelReservation(required(KEY, key)));
  }

  private DistributedLock lock(String sku) {
    return locks.getLock("edit:" + sku);
  }

  private static Response doneOrGone(boolean done) {
    return (done ? Response.noContent() : Response.status(GONE)).build();
  }

  private static String required(String name, @Nullable String value) {
    if (value == null || value.isBlank() || value.length() > 100) {
      throw new BadRequestException(name + " must have 1 to 100 characters");
    }
    return value;
  }
}
