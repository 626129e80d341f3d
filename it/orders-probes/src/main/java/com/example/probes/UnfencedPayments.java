package com.example.probes;

import com.example.orders.Account;
import com.example.orders.LedgerEntry;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;

/** The control: the service's {@code Payments} without {@code @Fenced}. */
@ApplicationScoped
@Path("probes/unfenced-transfers")
public class UnfencedPayments {
  @PersistenceContext EntityManager entities;

  @POST
  @Locked({"account:#{from}", "account:#{to}"})
  @Transactional
  public void transfer(
      @QueryParam("from") long from, @QueryParam("to") long to, @QueryParam("cents") long cents) {
    entities.find(Account.class, from).withdraw(cents);
    entities.find(Account.class, to).deposit(cents);
    entities.persist(new LedgerEntry(from, to, cents));
  }
}
