package com.example.probes;

import io.holdfast.Hold;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transactional;
import jakarta.transaction.UserTransaction;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;

/** Increments a counter, with the lock and the transaction arranged differently on each path. */
@RequestScoped
@Path("probes/cdi")
public class TransactionProbes {
  @Inject Guarded guarded;
  @Inject Counter counter;
  @Inject LockManager locks;
  @Inject UserTransaction transaction;

  @QueryParam("ending")
  String ending;

  /** The control. */
  @POST
  @Path("unlocked/{name}")
  public String unlocked(@PathParam("name") String name) {
    return Stage.outcome(name, () -> guarded.transaction(increment(name)));
  }

  @POST
  @Path("method/{name}")
  public String method(@PathParam("name") String name) {
    return Stage.outcome(name, () -> guarded.lockAndTransaction(name, increment(name)));
  }

  @POST
  @Path("resource/{name}")
  @Locked("#{name}")
  @Transactional
  public String resource(@PathParam("name") String name) {
    increment(name).run();
    return "ok";
  }

  @POST
  @Path("caller/{name}")
  public String caller(@PathParam("name") String name) {
    return inCallersTransaction(name, () -> guarded.lock(name, increment(name)));
  }

  @POST
  @Path("joined/{name}")
  public String joined(@PathParam("name") String name) {
    return inCallersTransaction(name, () -> guarded.lockAndTransaction(name, increment(name)));
  }

  @POST
  @Path("requires-new/{name}")
  public String requiresNew(@PathParam("name") String name) {
    return inCallersTransaction(name, () -> guarded.lockAndNewTransaction(name, increment(name)));
  }

  /** Locks in code, with no annotation, in a transaction that has already begun. */
  @POST
  @Path("in-code/{name}")
  public String inCode(@PathParam("name") String name) {
    return inCallersTransaction(
        name,
        () -> {
          Hold hold = lockForTransaction(name);
          if ("lose".equals(ending)) {
            counter.increment(name, "commit");
            Stage.until(() -> !hold.isValid());
          } else {
            increment(name).run();
          }
        });
  }

  private Hold lockForTransaction(String name) {
    try {
      return locks.getLock(name).lockForTransaction(Duration.ofMinutes(1));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("The probe was interrupted", e);
    }
  }

  /** Re-enters from a transaction of its own, which ends first. */
  @POST
  @Path("nested/{name}")
  public String nested(@PathParam("name") String name) {
    return inCallersTransaction(
        name, () -> guarded.lock(name, () -> guarded.lockAndNewTransaction(name, increment(name))));
  }

  /** The database refuses to commit a transaction that suspends the locked method's. */
  @POST
  @Path("refused-inside/{name}")
  public String refusedInside(@PathParam("name") String name) {
    Runnable inner = () -> guarded.newTransaction(() -> counter.spoil(name));
    return Stage.outcome(name, () -> guarded.lockAndTransaction(name, inner));
  }

  /** The same, where only the suspended transaction has the lock. */
  @POST
  @Path("refused-inside-caller/{name}")
  public String refusedInsideCaller(@PathParam("name") String name) {
    return inCallersTransaction(
        name,
        () -> {
          lockForTransaction(name);
          guarded.newTransaction(() -> counter.spoil(name));
        });
  }

  @POST
  @Path("twice/{name}")
  public String twice(@PathParam("name") String name) {
    return inCallersTransaction(
        name,
        () -> {
          for (String call : new String[] {".first", ".second"}) {
            guarded.lock(
                name,
                () -> {
                  Stage.note(name + call, locks.currentHold().token());
                  increment(name).run();
                });
          }
        });
  }

  /** The locked method has returned by the time the lock is lost. */
  @POST
  @Path("lost-later/{name}")
  public String lostLater(@PathParam("name") String name) {
    AtomicReference<Hold> hold = new AtomicReference<>();
    return inCallersTransaction(
        name,
        () -> {
          guarded.lock(
              name,
              () -> {
                hold.set(locks.currentHold());
                increment(name).run();
              });
          Stage.breakpoint(name + ".returned");
          Stage.until(() -> !hold.get().isValid());
        });
  }

  /** The locked method is still running when the transaction times out. */
  @POST
  @Path("timeout/{name}")
  public String timeout(@PathParam("name") String name) {
    return Stage.outcome(
        name,
        () -> {
          transaction.setTransactionTimeout(2);
          transaction.begin();
          try {
            guarded.lock(
                name,
                () -> {
                  increment(name).run();
                  Stage.until(this::timedOut);
                  Stage.breakpoint(name + ".timed-out");
                });
          } finally {
            transaction.setTransactionTimeout(0);
            transaction.commit();
          }
        });
  }

  private boolean timedOut() {
    try {
      int status = transaction.getStatus();
      return status == Status.STATUS_ROLLEDBACK || status == Status.STATUS_MARKED_ROLLBACK;
    } catch (SystemException e) {
      throw new IllegalStateException(e);
    }
  }

  private String inCallersTransaction(String name, Runnable calls) {
    return Stage.outcome(
        name,
        () ->
            guarded.transaction(
                () -> {
                  try {
                    calls.run();
                  } catch (RuntimeException e) {
                    Stage.note(name + ".caught", e);
                    throw e;
                  }
                  Stage.breakpoint(name + ".caller");
                  if ("caller-throws".equals(ending)) {
                    throw new ArithmeticException("as asked");
                  }
                }));
  }

  private Runnable increment(String name) {
    return () -> counter.increment(name, ending);
  }
}
