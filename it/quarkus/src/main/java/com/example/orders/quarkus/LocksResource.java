package com.example.orders.quarkus;

import io.holdfast.LockInfo;
import io.holdfast.LockManager;
import jakarta.annotation.security.RolesAllowed;
import jakarta.inject.Inject;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.time.Instant;
import java.util.List;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Tells the person on call who holds a lock and since when, and lets them force it open. */
@Path("admin/locks")
@RolesAllowed("admin")
public class LocksResource {
  @Inject LockManager locks;

  @GET
  public List<Lock> list(
      @QueryParam("prefix") @DefaultValue("") String prefix,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    return locks.list(prefix, limit).stream().map(Lock::of).toList();
  }

  @GET
  @Path("{name}")
  public Lock info(@PathParam("name") String name) {
    return Lock.of(locks.getLock(name).info());
  }

  /** The holder runs on until it notices. Only the token check keeps its writes out until then. */
  @DELETE
  @Path("{name}")
  public void forceUnlock(@PathParam("name") String name) {
    if (!locks.getLock(name).forceUnlock()) {
      throw new NotFoundException();
    }
  }

  @ServerExceptionMapper
  public Response badNameOrLimit(IllegalArgumentException e) {
    return Response.status(400).type(MediaType.TEXT_PLAIN).entity(e.getMessage()).build();
  }

  /** A lock, as JSON. */
  public record Lock(String name, List<Holder> holders, int waiters) {
    static Lock of(LockInfo info) {
      return new Lock(
          info.name(), info.holders().stream().map(Holder::of).toList(), info.waiters());
    }
  }

  /** One of its holders. */
  public record Holder(
      String node, String thread, Instant since, long remainingMillis, boolean exclusive) {
    static Holder of(LockInfo.Holder holder) {
      return new Holder(
          holder.node(),
          holder.thread(),
          holder.since(),
          holder.remaining().toMillis(),
          holder.exclusive());
    }
  }
}
