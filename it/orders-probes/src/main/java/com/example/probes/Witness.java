package com.example.probes;

import io.holdfast.LockManager;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** The body of a locked method that only shows that it ran. */
@ApplicationScoped
public class Witness {
  @Inject LockManager locks;

  /** Returns work that notes the current hold's token. */
  public Runnable of(String name) {
    return () -> Stage.note(name + ".token", locks.currentHold().token());
  }
}
