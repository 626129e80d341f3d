package io.holdfast.internal.cdi.call;

import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The only class that needs JTA. A transaction's {@link TransactionHolds} are one of its resources.
 */
final class JtaTransactions extends Transactions {
  private final BeanManager beans;
  private final TransactionSynchronizationRegistry registry;

  private JtaTransactions(BeanManager beans, TransactionSynchronizationRegistry registry) {
    this.beans = beans;
    this.registry = registry;
  }

  static Transactions lookUp(BeanManager beans) {
    if (Apis.present("io.quarkus.narayana.jta.QuarkusTransaction")) {
      return new JtaTransactions(beans, underQuarkus());
    }
    Class<TransactionSynchronizationRegistry> type = TransactionSynchronizationRegistry.class;
    Optional<TransactionSynchronizationRegistry> ofServer =
        Jndi.find("java:comp/TransactionSynchronizationRegistry", type);
    if (ofServer.isPresent()) {
      return new JtaTransactions(beans, ofServer.get());
    }
    Instance<TransactionSynchronizationRegistry> bean = beans.createInstance().select(type);
    return bean.isUnsatisfied() ? new Transactions() : new JtaTransactions(beans, bean.get());
  }

  /**
   * Quarkus's own registry runs Hibernate's flush after every other synchronization, whatever their
   * order. Narayana's, which it wraps, lets our check follow the flush.
   */
  private static TransactionSynchronizationRegistry underQuarkus() {
    try {
      return Class.forName(
              "com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple")
          .asSubclass(TransactionSynchronizationRegistry.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot reach the transaction manager of this Quarkus", e);
    }
  }

  @Override
  boolean active() {
    int status = registry.getTransactionStatus();
    return status == Status.STATUS_ACTIVE || status == Status.STATUS_MARKED_ROLLBACK;
  }

  @Override
  boolean canCommit() {
    return registry.getTransactionStatus() == Status.STATUS_ACTIVE;
  }

  @Override
  void setRollbackOnly() {
    try {
      if (canCommit()) {
        registry.setRollbackOnly();
      }
    } catch (IllegalStateException timedOutJustNow) {
      // It has been rolled back already.
    }
  }

  @Override
  @Nullable Object key() {
    return registry.getTransactionKey();
  }

  @Override
  @Nullable TransactionHolds transactionHolds() {
    try {
      return active() ? (TransactionHolds) registry.getResource(this) : null;
    } catch (IllegalStateException timedOutJustNow) {
      return null;
    }
  }

  @Override
  @Nullable TransactionHolds join() {
    if (!active()) {
      return null;
    }
    TransactionHolds transactionHolds = transactionHolds();
    if (transactionHolds == null) {
      transactionHolds = new TransactionHolds();
      try {
        registry.registerInterposedSynchronization(new Completion(transactionHolds));
        registry.putResource(this, transactionHolds);
      } catch (RuntimeException refused) {
        if (canCommit()) {
          throw refused;
        }
        return null; // It can only roll back, so it has nothing to protect.
      }
    }
    return transactionHolds;
  }

  /**
   * An EJB container or the application may suspend a transaction unseen, so it is enough to be in
   * the present request.
   */
  @Override
  BooleanSupplier serves(TransactionHolds transactionHolds) {
    Object key = key();
    Object request = RequestScope.identity(beans);
    return () ->
        Objects.equals(key, key())
            || Suspensions.all().contains(transactionHolds)
            || (request != null && request.equals(RequestScope.identity(beans)));
  }

  private final class Completion implements Synchronization {
    private final TransactionHolds transactionHolds;

    Completion(TransactionHolds transactionHolds) {
      this.transactionHolds = transactionHolds;
    }

    /** JPA flushes in a synchronization too, perhaps for long. So the check goes to the back. */
    @Override
    public void beforeCompletion() {
      try {
        registry.registerInterposedSynchronization(new Check(transactionHolds));
      } catch (RuntimeException tooLate) {
        transactionHolds.check();
      }
    }

    @Override
    public void afterCompletion(int status) {
      transactionHolds.release();
    }
  }

  private record Check(TransactionHolds transactionHolds) implements Synchronization {
    @Override
    public void beforeCompletion() {
      transactionHolds.check();
    }

    @Override
    public void afterCompletion(int status) {}

    // Written out, because on Java 17 the generated methods keep their class loader alive.
    @Override
    public String toString() {
      return "Holdfast's check of the transaction's locks";
    }
  }
}
