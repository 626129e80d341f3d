package com.example.ee;

import io.holdfast.Locked;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;

/** The container begins these transactions before any interceptor and commits them after. */
@Stateless
@Locked("#{name}")
public class GuardedEjb {
  public void required(String name, Runnable work) {
    work.run();
  }

  @Locked("#{0}")
  @TransactionAttribute(TransactionAttributeType.REQUIRES_NEW)
  public void requiresNew(String name, Runnable work) {
    work.run();
  }

  @Locked(value = "#{name}", waitTime = "0")
  public void impatient(String name) {}
}
