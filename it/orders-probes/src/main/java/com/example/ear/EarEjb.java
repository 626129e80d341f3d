package com.example.ear;

import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;

/** Servers attach interceptors to an EJB in another way than to a bean. */
@Stateless
public class EarEjb {
  @Inject LockManager locks;

  @Locked(value = "#{name}", waitTime = "0")
  public int entries(String name) {
    return locks.getLock(name).getHoldCount();
  }
}
