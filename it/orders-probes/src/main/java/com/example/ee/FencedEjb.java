package com.example.ee;

import io.holdfast.Fenced;
import io.holdfast.Locked;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;

/** Runs work behind a fence, in a transaction that the container begins. */
@Stateless
@Locked("#{name}")
@Fenced
public class FencedEjb {
  public void inDefault(String name, Runnable work) {
    work.run();
  }

  @TransactionAttribute(TransactionAttributeType.REQUIRES_NEW)
  public void inNewTransaction(String name, Runnable work) {
    work.run();
  }
}
