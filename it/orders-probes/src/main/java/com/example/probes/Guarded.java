package com.example.probes;

import static jakarta.transaction.Transactional.TxType.REQUIRES_NEW;

import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;

/** Runs work under each combination of lock and transaction. */
@ApplicationScoped
public class Guarded {
  @Locked("#{name}")
  public void lock(String name, Runnable work) {
    work.run();
  }

  @Transactional
  public void transaction(Runnable work) {
    work.run();
  }

  @Transactional(REQUIRES_NEW)
  public void newTransaction(Runnable work) {
    work.run();
  }

  @Locked("#{name}")
  @Transactional
  public void lockAndTransaction(String name, Runnable work) {
    work.run();
  }

  @Locked("#{name}")
  @Transactional(REQUIRES_NEW)
  public void lockAndNewTransaction(String name, Runnable work) {
    work.run();
  }
}
