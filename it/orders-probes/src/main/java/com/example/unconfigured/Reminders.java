package com.example.unconfigured;

import io.holdfast.Fenced;
import io.holdfast.Locked;
import io.holdfast.UseLockManager;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;

/** Two mistakes, in an application that has no data source bean and no named manager. */
@ApplicationScoped
public class Reminders {
  @Locked("reminders")
  @Fenced
  @Transactional
  public void write() {}

  @Locked("reminders")
  @UseLockManager("nobody")
  public void send() {}
}
