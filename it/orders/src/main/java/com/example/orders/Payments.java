package com.example.orders;

import io.holdfast.Fenced;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.transaction.Transactional;

/** Moves money between accounts, and loses none even if Redis grants a lock twice. */
@ApplicationScoped
public class Payments {
  @PersistenceContext EntityManager entities;

  @Locked({"account:#{from}", "account:#{to}"})
  @Fenced
  @Transactional
  public void transfer(long from, long to, long cents) {
    entities.find(Account.class, from).withdraw(cents);
    entities.find(Account.class, to).deposit(cents);
    entities.persist(new LedgerEntry(from, to, cents));
  }
}
