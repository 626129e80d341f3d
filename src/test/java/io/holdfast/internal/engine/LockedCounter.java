package io.holdfast.internal.engine;

import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockHandle;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.StressOptions;
import org.jetbrains.lincheck.datastructures.Validate;

/**
 * A counter that only the lock protects, for Lincheck to drive from several threads and two
 * managers. No timer ever runs, so no heartbeat makes up for a lost wake-up: it shows as a hang.
 */
@SuppressWarnings("ThreadPriorityCheck") // Yielding is what makes the threads meet.
public final class LockedCounter {
  private final Rig rig = new Rig(1);
  private final DistributedLock here = open();
  private final DistributedLock there = open();
  private int count;
  private long lastToken;

  /** A store's very first grant has one token only, and so could not be passed on. */
  public LockedCounter() {
    here.lock();
    here.unlock();
  }

  public static void main(String[] arguments) {
    new StressOptions()
        .threads(3)
        .actorsPerThread(4)
        .actorsBefore(0)
        .actorsAfter(0)
        .iterations(10)
        .invocationsPerIteration(300)
        .minimizeFailedScenario(false)
        .sequentialSpecification(Counter.class)
        .check(LockedCounter.class);
    System.out.println("passed");
  }

  private DistributedLock open() {
    return rig.open("30s", (client, listener, timers) -> rig.server.direct(client, listener))
        .getLock(Rig.NAME);
  }

  @Operation
  public int incrementHere() {
    return increment(here);
  }

  @Operation
  public int incrementThere() {
    return increment(there);
  }

  @Operation
  public void askAndCancel() {
    CompletableFuture<LockHandle> wait = here.acquireAsync(Duration.ofHours(1));
    Thread.yield();
    if (!wait.cancel(false)) {
      wait.join().close();
    }
  }

  @Validate
  public void nothingIsLeft() {
    rig.assertNothingIsLeft();
  }

  /** Gives -1 if the hold is not valid or its token has not risen. */
  private int increment(DistributedLock lock) {
    // Each microsecond is a token for the next grant to pass on.
    rig.clock.skipMicros(3);
    lock.lock();
    Hold hold = lock.currentHold();
    boolean rose = hold.token() > lastToken;
    int next = count + 1;
    // Lets the others queue up, however few cores there are.
    Thread.yield();
    count = next;
    lastToken = hold.token();
    boolean valid = hold.isValid();
    lock.unlock();
    return rose && valid ? next : -1;
  }

  /** What the locked counter must be equal to. */
  public static final class Counter {
    private int count;

    public int incrementHere() {
      return ++count;
    }

    public int incrementThere() {
      return ++count;
    }

    public void askAndCancel() {}
  }
}
