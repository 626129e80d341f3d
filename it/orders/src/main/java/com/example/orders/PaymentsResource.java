package com.example.orders;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;

/** Takes transfers, and answers 204 once one is committed. */
@ApplicationScoped
@Path("transfers")
public class PaymentsResource {
  @Inject Payments payments;
  @PersistenceContext EntityManager entities;

  @POST
  public void transfer(
      @QueryParam("from") long from, @QueryParam("to") long to, @QueryParam("cents") long cents) {
    if (cents < 1) {
      throw new BadRequestException("cents must be at least 1");
    }
    payments.transfer(existing(from), existing(to), cents);
  }

  /** Loads no entity, since a balance that was read before the lock may be out of date. */
  private long existing(long account) {
    String query = "SELECT a.id FROM Account a WHERE a.id = :id";
    if (entities.createQuery(query).setParameter("id", account).getResultList().isEmpty()) {
      throw new NotFoundException("There is no account " + account);
    }
    return account;
  }
}
