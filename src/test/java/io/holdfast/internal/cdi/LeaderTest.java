package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.Steps.onNewThread;
import static io.holdfast.internal.cdi.Steps.result;
import static io.holdfast.internal.cdi.Steps.until;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.Hold;
import io.holdfast.Leader;
import io.holdfast.Leadership;
import io.holdfast.LockLost;
import io.holdfast.LockManager;
import io.holdfast.LockName;
import io.holdfast.Locked;
import io.holdfast.testing.RedisServer;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Shutdown;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Specializes;
import jakarta.enterprise.inject.Typed;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When, where and how a {@code @Leader} method runs. */
class LeaderTest {
  /** What one application's beans did. */
  @Singleton
  static class Diary {
    final List<String> lines = new CopyOnWriteArrayList<>();
    final BlockingQueue<Hold> terms = new LinkedBlockingQueue<>();
    final CountDownLatch mayReturn = new CountDownLatch(1);

    void lead(Hold hold) throws InterruptedException {
      terms.add(hold);
      new CountDownLatch(1).await();
    }

    Hold nextTerm() throws InterruptedException {
      Hold hold = terms.poll(20, SECONDS);
      assertThat(hold).as("a term").isNotNull();
      return hold;
    }

    void lost(@Observes LockLost lost) {
      lines.add("lost " + lost.lockName());
    }
  }

  static class Outbox {
    @Inject Diary diary;

    @Leader("outbox")
    protected void relay(Hold hold) throws InterruptedException {
      diary.lead(hold);
    }
  }

  static class Watcher {
    @Inject
    @LockName("outbox")
    Leadership outbox;
  }

  private static App app(Class<?>... beans) {
    App app = new App(beans);
    app.weld.addBeanClasses(Diary.class);
    return app;
  }

  @ApplicationScoped
  static class Shared extends Outbox {
    /** A producer has the bean class of the bean that declares it. */
    @Produces
    StringBuilder buffer() {
      return new StringBuilder();
    }
  }

  @Singleton
  static final class Single extends Outbox {}

  @RequestScoped
  static class OfTheRequest extends Outbox {}

  @ApplicationScoped
  @Typed(Runnable.class)
  static class Hidden extends Outbox implements Runnable {
    @Override
    public void run() {}
  }

  interface Relaying {
    Diary diary();

    @Leader("outbox")
    default void relay(Hold hold) throws InterruptedException {
      diary().lead(hold);
    }
  }

  static class ByDefault implements Relaying {
    @Inject Diary diary;

    @Override
    public Diary diary() {
      return diary;
    }
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        Outbox.class,
        Shared.class,
        Single.class,
        OfTheRequest.class,
        Hidden.class,
        ByDefault.class
      })
  void aBeanThatNothingInjectsLeadsUntilTheContainerStops(Class<?> bean) throws Exception {
    try (App app = app(bean).start()) {
      Hold hold = app.get(Diary.class).nextTerm();
      assertThat(hold.names()).containsExactly("outbox");
      assertThat(app.other().getLock("outbox").info().holders())
          .singleElement()
          .satisfies(holder -> assertThat(holder.thread()).isEqualTo("holdfast-leader-outbox"));

      app.stopContainer();

      assertThat(hold.isValid()).isFalse();
      assertThat(app.isLocked("outbox")).isFalse();
    }
  }

  @Test
  void oneOfTwoNodesLeadsAndTheOtherFollowsItsStop() throws Exception {
    try (RedisServer redis = RedisServer.start();
        App first = app(Outbox.class, Watcher.class).with("holdfast.url", redis.url()).start()) {
      Hold before = first.get(Diary.class).nextTerm();
      try (App second =
          app(Outbox.class, Watcher.class).with("holdfast.url", redis.url()).start()) {
        until(() -> first.waiters("outbox") == 1);
        Leadership stopping = first.get(Watcher.class).outbox;
        Leadership following = second.get(Watcher.class).outbox;
        assertThat(stopping.isLeader()).isTrue();
        assertThat(following.isLeader()).isFalse();
        assertThat(second.get(Diary.class).terms).isEmpty();

        first.stopContainer();

        assertThat(second.get(Diary.class).nextTerm().token()).isGreaterThan(before.token());
        assertThat(stopping.isLeader()).isFalse();
        assertThat(following.isLeader()).isTrue();
      }
    }
  }

  @RequestScoped
  static class Visit {
    @Inject Diary diary;
    private int uses;

    int use() {
      return ++uses;
    }

    @PreDestroy
    void end() {
      diary.lines.add("request ended, interrupted: " + Thread.currentThread().isInterrupted());
    }
  }

  @Dependent
  static class Worker {
    @Inject Diary diary;
    @Inject Visit visit;

    @Leader("worker")
    void work(Hold hold) {
      diary.lines.add("uses: " + visit.use() + ", " + visit.use());
      try {
        diary.lead(hold);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    @PreDestroy
    void end() {
      diary.lines.add("destroyed");
    }
  }

  @Test
  void afterALossTheNextTermHasANewRequestAndANewDependentInstance() throws Exception {
    try (App app = app(Worker.class, Visit.class).start()) {
      Diary diary = app.get(Diary.class);
      Hold first = diary.nextTerm();

      Steps.lose(app, first);

      assertThat(diary.nextTerm().token()).isGreaterThan(first.token());
      until(() -> diary.lines.remove("lost worker"));
      assertThat(diary.lines)
          .containsExactly(
              "uses: 1, 2", "destroyed", "request ended, interrupted: false", "uses: 1, 2");
    }
  }

  @ApplicationScoped
  static class Intercepted {
    @Inject Diary diary;
    @Inject LockManager locks;
    @Inject TransactionManager transactions;

    @Leader("intercepted")
    @Locked("inner")
    @Transactional
    void run() throws Exception {
      diary.lines.add("in a transaction: " + (transactions.getTransaction() != null));
      diary.lead(locks.currentHold());
    }
  }

  @Test
  void aMethodWithNoParameterRunsThroughItsInterceptors() throws Exception {
    try (App app = app(Intercepted.class).transactional().start()) {
      Diary diary = app.get(Diary.class);

      assertThat(diary.nextTerm().names()).containsExactly("inner");
      assertThat(diary.lines).containsExactly("in a transaction: true");
      assertThat(app.isLocked("intercepted")).isTrue();
    }
  }

  static class Failing {
    @Inject Diary diary;

    @Leader("failing-leader")
    @Locked("failing-inner")
    void run(Hold hold) throws IOException {
      diary.terms.add(hold);
      throw new IOException("The broker is down");
    }
  }

  @Test
  void aCheckedExceptionIsLoggedAsItIsAndTheMethodRunsAgain() throws Exception {
    CompletableFuture<Throwable> logged = new CompletableFuture<>();
    Logger logger = Logger.getLogger("io.holdfast");
    Handler handler =
        new Handler() {
          @Override
          public void publish(LogRecord line) {
            if (line.getMessage().contains("failing-leader")) {
              logged.complete(line.getThrown());
            }
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        };
    logger.addHandler(handler);
    try (App app = app(Failing.class).start()) {
      assertThat(result(logged)).isInstanceOf(IOException.class).hasMessage("The broker is down");
      Diary diary = app.get(Diary.class);
      assertThat(diary.nextTerm().token()).isLessThan(diary.nextTerm().token());
    } finally {
      logger.removeHandler(handler);
    }
  }

  static class SlowStart {
    void start(
        @Observes @Priority(Integer.MAX_VALUE - 1) Startup event,
        Diary diary,
        @LockName("outbox") Leadership outbox)
        throws InterruptedException {
      boolean ran = diary.terms.poll(1, SECONDS) != null;
      diary.lines.add("ran: " + ran + ", leads: " + outbox.isLeader());
    }
  }

  @Test
  void itStartsAfterTheLastStartupObserver() throws Exception {
    try (App app = app(Outbox.class, SlowStart.class).start()) {
      Diary diary = app.get(Diary.class);

      assertThat(diary.lines).containsExactly("ran: false, leads: false");
      assertThat(diary.nextTerm().isValid()).isTrue();
    }
  }

  static class Resigning {
    void start(@Observes Startup event, @LockName("outbox") Leadership outbox) {
      outbox.close();
    }
  }

  @Test
  void anElectionThatIsClosedBeforeItsStartNeverStands() throws Exception {
    try (App app = app(Outbox.class, Resigning.class).start()) {
      assertThat(app.get(Diary.class).terms.poll(1, SECONDS)).isNull();
      assertThat(app.isLocked("outbox")).isFalse();
    }
  }

  @ApplicationScoped
  static class Store {
    @Locked("store")
    public String flush() {
      return "flushed";
    }
  }

  @ApplicationScoped
  static class Orderly {
    @Inject Diary diary;
    @Inject Store store;

    @Leader("outbox")
    void relay(Hold hold) throws InterruptedException {
      try {
        diary.lead(hold);
      } finally {
        diary.mayReturn.await();
        diary.lines.add(store.flush());
      }
    }

    void stop(@Observes @Priority(-5) Shutdown event, @LockName("outbox") Leadership outbox) {
      diary.lines.add("leads at Shutdown: " + outbox.isLeader());
    }

    @PreDestroy
    void end() {
      diary.lines.add("destroyed");
    }
  }

  @Test
  void itIsStoppedBeforeShutdownObserversAndKeepsItsLockAndBeansUntilItReturns() throws Exception {
    try (App app = app(Orderly.class, Store.class).start()) {
      Diary diary = app.get(Diary.class);
      diary.nextTerm();
      Callable<Boolean> stop =
          () -> {
            app.stopContainer();
            return true;
          };

      CompletableFuture<Boolean> stopped = onNewThread(stop);
      until(() -> !diary.lines.isEmpty());
      assertThat(app.isLocked("outbox")).isTrue();
      diary.mayReturn.countDown();

      result(stopped);
      assertThat(diary.lines).containsExactly("leads at Shutdown: false", "flushed", "destroyed");
      assertThat(app.isLocked("outbox")).isFalse();
    }
  }

  static class InCode {
    @Inject Diary diary;

    void start(@Observes Startup event, LockManager locks) {
      locks.lead("in-code", diary::lead);
    }

    void stop(@Observes @Priority(0) Shutdown event) {
      diary.lines.add("valid at Shutdown: " + diary.terms.element().isValid());
    }
  }

  @Test
  void aLeaderInCodeIsStoppedBeforeShutdownObserversToo() {
    try (App app = app(InCode.class).start()) {
      Diary diary = app.get(Diary.class);
      until(() -> !diary.terms.isEmpty());

      app.stopContainer();

      assertThat(diary.lines).containsExactly("valid at Shutdown: false");
    }
  }

  @Test
  void theElectionOutlivesTheBeanThatInjectsItButNotAClose() throws Exception {
    try (App app = app(Outbox.class, Watcher.class).start()) {
      Hold hold = app.get(Diary.class).nextTerm();
      Instance<Watcher> watchers = app.container().select(Watcher.class);
      watchers.destroy(watchers.get());
      assertThat(hold.isValid()).isTrue();

      watchers.get().outbox.close();

      assertThat(hold.isValid()).isFalse();
      assertThat(watchers.get().outbox.isLeader()).isFalse();
      assertThat(app.isLocked("outbox")).isFalse();
    }
  }

  @Specializes
  static class Successor extends Outbox {}

  @Specializes
  static class Silenced extends Outbox {
    @Override
    protected void relay(Hold hold) {}
  }

  @Test
  void aSpecializedBeanLeavesTheElectionToTheOneThatReplacesIt() throws Exception {
    try (App app = app(Outbox.class, Successor.class).start()) {
      assertThat(app.get(Diary.class).nextTerm().isValid()).isTrue();
      assertThat(app.locks().getLock("outbox").info().waiters()).isZero();
    }
    try (App app = app(Outbox.class, Silenced.class).start()) {
      assertThat(app.locks().list("", 10)).isEmpty();
    }
  }
}
