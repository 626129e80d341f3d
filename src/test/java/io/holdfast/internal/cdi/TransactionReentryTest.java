package io.holdfast.internal.cdi;

import static jakarta.transaction.Transactional.TxType.NOT_SUPPORTED;
import static jakarta.transaction.Transactional.TxType.REQUIRES_NEW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockBusyException;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.control.RequestContextController;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may re-enter a hold that only a transaction keeps. The test's thread is the pooled one. */
class TransactionReentryTest {
  private static App app;
  private static LockManager locks;
  private static Work work;
  private static TransactionManager manager;

  @ApplicationScoped
  static class Work {
    @Locked(value = "stock", waitTime = "0")
    public <T> T locked(Callable<T> body) throws Exception {
      return body.call();
    }

    @Locked(value = "#{names[*]}", waitTime = "0")
    public void all(String... names) {}

    @Transactional(REQUIRES_NEW)
    public <T> T inNewTransaction(Callable<T> body) throws Exception {
      return body.call();
    }

    @Transactional(NOT_SUPPORTED)
    public <T> T inNoTransaction(Callable<T> body) throws Exception {
      return body.call();
    }
  }

  @BeforeAll
  static void start() {
    app = new App(Work.class).transactional();
    app.start();
    locks = app.locks();
    work = app.get(Work.class);
    manager = app.get(TransactionManager.class);
  }

  @AfterEach
  void nothingStaysLocked() throws Exception {
    assertThat(manager.suspend()).isNull();
    assertThat(locks.list("", 10)).isEmpty();
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @ParameterizedTest
  @CsvSource({"true,false", "false,false", "true,true", "false,true"})
  void theThreadsNextRequestWaitsLikeAnyOther(boolean requestScope, boolean multi)
      throws Exception {
    Transaction elsewhere =
        request(
            requestScope,
            () -> {
              manager.begin();
              if (multi) {
                work.all("stock", "price");
              } else {
                work.locked(() -> 1);
              }
              return manager.suspend();
            });
    try {
      request(
          requestScope,
          () -> {
            assertIsKeptOut();
            manager.begin();
            try {
              assertIsKeptOut();
              return work.inNewTransaction(TransactionReentryTest::assertIsKeptOut);
            } finally {
              manager.rollback();
            }
          });
    } finally {
      manager.resume(elsewhere);
      work.locked(() -> 1);
      manager.commit();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theFirstRequestReentersFromItsOtherTransactions(boolean requestScope) throws Exception {
    request(
        requestScope,
        () -> {
          manager.begin();
          long token = work.locked(() -> locks.currentHold().token());
          Callable<Object> reenter = () -> assertReenters(token);
          reenter.call();
          work.inNewTransaction(reenter);
          work.inNoTransaction(reenter);
          work.inNewTransaction(() -> work.inNewTransaction(reenter));
          manager.commit();
          return null;
        });
  }

  /** As an EJB container or {@code QuarkusTransaction.requiringNew()} does it. */
  @Test
  void theFirstRequestReentersAfterSuspendingItsTransactionInCode() throws Exception {
    request(
        true,
        () -> {
          manager.begin();
          long token = work.locked(() -> locks.currentHold().token());
          Transaction outer = manager.suspend();
          manager.begin();
          assertReenters(token);
          manager.commit();
          manager.resume(outer);
          manager.commit();
          return null;
        });
  }

  @Test
  void aCallThatOutlivesItsTransactionStillReenters() throws Exception {
    manager.begin();
    long token = work.locked(() -> locks.currentHold().token());
    work.locked(
        () -> {
          manager.rollback();
          return assertReenters(token);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void stoppingTheContainerFreesOnlyWhatTheThreadsOwnTransactionKeeps(boolean elsewhere)
      throws Exception {
    App own = new App(Work.class).with("holdfast.shutdown.grace", "50ms").transactional();
    try (own) {
      Work ownWork = own.start().get(Work.class);
      manager.begin();
      ownWork.locked(() -> 1);
      Transaction transaction = elsewhere ? manager.suspend() : manager.getTransaction();
      try {
        own.stopContainer();

        assertThat(own.isLocked("stock")).isEqualTo(elsewhere);
      } finally {
        manager.suspend();
        transaction.rollback();
      }
    }
  }

  private static Object assertIsKeptOut() {
    DistributedLock lock = locks.getLock("stock");
    assertThatThrownBy(() -> work.locked(() -> 1)).isInstanceOf(LockBusyException.class);
    assertThatThrownBy(() -> work.all("stock", "price")).isInstanceOf(LockBusyException.class);
    assertThat(lock.isHeldByCurrentThread()).isFalse();
    assertThatThrownBy(lock::currentHold).isInstanceOf(IllegalMonitorStateException.class);
    assertThat(lock.tryLock()).isFalse();
    assertThat(locks.getReadWriteLock("stock").readLock().tryLock()).isFalse();
    return null;
  }

  private static Object assertReenters(long token) throws Exception {
    DistributedLock lock = locks.getLock("stock");
    assertThat(lock.tryLock()).isTrue();
    lock.unlock();
    assertThat(work.locked(() -> locks.currentHold().token())).isEqualTo(token);
    return null;
  }

  private static <T> T request(boolean requestScope, Callable<T> body) throws Exception {
    if (!requestScope) {
      return body.call();
    }
    RequestContextController scope = app.get(RequestContextController.class);
    scope.activate();
    try {
      return body.call();
    } finally {
      scope.deactivate();
    }
  }
}
