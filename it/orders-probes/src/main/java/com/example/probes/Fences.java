package com.example.probes;

import static jakarta.transaction.Transactional.TxType.REQUIRES_NEW;

import io.holdfast.Fenced;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;

/** Runs work behind a fence, in each kind of transaction and data source. */
@ApplicationScoped
@Locked("#{name}")
@Fenced
public class Fences {
  @Transactional
  public void inDefault(String name, Runnable work) {
    work.run();
  }

  @Fenced("archive")
  @Transactional
  public void inNamedBean(String name, Runnable work) {
    work.run();
  }

  @Transactional(REQUIRES_NEW)
  public void inNewTransaction(String name, Runnable work) {
    work.run();
  }

  public void inCallersTransaction(String name, Runnable work) {
    work.run();
  }
}
