package com.example.probes;

import io.holdfast.Hold;
import io.holdfast.Leader;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** A leader that records when it runs. Nothing injects it. */
@ApplicationScoped
public class Ticker {
  public static final String NAME = "ticker";

  /** The clock is read first, so a hold that is then found valid was valid at that time. */
  @Leader(NAME)
  public void tick(Hold hold) {
    for (long now = System.nanoTime(); hold.isValid(); now = System.nanoTime()) {
      record(hold, now, true);
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
    record(hold, System.nanoTime(), false);
  }

  private static void record(Hold hold, long time, boolean valid) {
    Stage.append(NAME, Stage.node() + " " + hold.token() + " " + time + " " + valid);
  }
}
