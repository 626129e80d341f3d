package com.example.show;

import com.example.bank.Bank;
import io.holdfast.LockException;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** The threads with which one node makes random transfers. */
@Dependent
class Tellers {
  static final int PER_BRANCH = 4;

  private final Random random = new Random();
  private final List<FutureTask<Void>> shifts = new ArrayList<>();
  private final AtomicInteger committed = new AtomicInteger();
  private volatile boolean open;

  @Inject Bank bank;

  String start() {
    open = true;
    for (Branch branch : Branch.values()) {
      for (int i = 0; i < PER_BRANCH; i++) {
        FutureTask<Void> shift = new FutureTask<>(() -> work(branch), null);
        shifts.add(shift);
        new Thread(shift, "teller-" + shifts.size()).start();
      }
    }
    return "open";
  }

  /** Returns how many transfers the bank has confirmed since the start. */
  int stop() throws InterruptedException, ExecutionException {
    open = false;
    for (FutureTask<Void> shift : shifts) {
      shift.get();
    }
    shifts.clear();
    return committed.getAndSet(0);
  }

  /** Returns the outcome of the first transfer that gets as far as the fraud check. */
  String transferOnce(Branch branch, Runnable fraudCheck) {
    AtomicBoolean checked = new AtomicBoolean();
    String outcome;
    do {
      outcome =
          transfer(
              branch,
              () -> {
                checked.set(true);
                fraudCheck.run();
              });
    } while (!checked.get());
    return outcome;
  }

  private void work(Branch branch) {
    while (open) {
      transfer(branch, () -> LockSupport.parkNanos(40_000_000));
    }
  }

  private String transfer(Branch branch, Runnable fraudCheck) {
    int[] accounts = random.ints(branch.first(), branch.last() + 1).distinct().limit(2).toArray();
    int from = accounts[0];
    int to = accounts[1];
    long cents = random.nextLong(1, 10_000);
    try {
      if (branch == Branch.FENCED) {
        bank.transfer(from, to, cents, fraudCheck);
      } else {
        bank.transferUnfenced(from, to, cents, fraudCheck);
      }
      committed.incrementAndGet();
      return "committed";
    } catch (LockException rolledBack) {
      return rolledBack.getClass().getSimpleName();
    }
  }
}
