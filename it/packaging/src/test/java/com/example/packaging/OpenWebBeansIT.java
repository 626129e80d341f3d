package com.example.packaging;

import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.Leader;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockLost;
import io.holdfast.LockManager;
import io.holdfast.LockName;
import io.holdfast.LockUnavailableException;
import io.holdfast.Locked;
import io.holdfast.testing.RedisServer;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.SessionScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Stereotype;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.inject.Inject;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.annotation.Retention;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holdfast on a CDI implementation other than Weld and Quarkus, found there by discovery. */
class OpenWebBeansIT {
  private static RedisServer redis;
  private static LockManager otherNode;

  private SeContainer container;

  @BeforeAll
  static void startRedis() {
    redis = RedisServer.start();
    otherNode = LockManager.create(redis.url());
    System.setProperty("holdfast.url", redis.url());
  }

  @AfterEach
  void stopContainer() {
    if (container != null && container.isRunning()) {
      container.close();
    }
  }

  @AfterAll
  static void stopRedis() {
    System.clearProperty("holdfast.url");
    otherNode.close();
    redis.close();
  }

  private <T> T start(Class<T> bean) {
    container = SeContainerInitializer.newInstance().addBeanClasses(bean).initialize();
    assertThat(container.getClass().getName()).startsWith("org.apache.openwebbeans");
    return container.select(bean).get();
  }

  /** Tells which locks the running call has, and how often it has entered each. */
  public static class Reporter {
    @Inject LockManager locks;

    List<String> held() {
      return locks.currentHold().names().stream()
          .filter(name -> otherNode.getLock(name).isLocked())
          .map(name -> name + " x" + locks.getLock(name).getHoldCount())
          .toList();
    }
  }

  @ApplicationScoped
  public static class OnMethods extends Reporter {
    @Locked(value = "stock:#{sku}", waitTime = "0")
    public List<String> place(String sku) {
      return held();
    }

    @Locked(value = "later", waitTime = "forever")
    public CompletionStage<String> later(CompletionStage<String> work) {
      return work;
    }
  }

  @Test
  void aBindingOnAMethodLocksOnce() throws Exception {
    OnMethods bean = start(OnMethods.class);

    assertThat(bean.place("tea")).containsExactly("stock:tea x1");
    try (LockHandle held = otherNode.getLock("stock:tea").acquire(Duration.ZERO)) {
      assertThatThrownBy(() -> bean.place("tea")).isInstanceOf(LockBusyException.class);
      held.ensureValid();
    }
  }

  @Test
  void anAsynchronousMethodWaitsOnItsCallersThreadAndHoldsUntilItsResultEnds() throws Exception {
    OnMethods bean = start(OnMethods.class);
    DistributedLock lock = otherNode.getLock("later");
    CompletableFuture<String> work = new CompletableFuture<>();
    LockHandle held = lock.acquire(Duration.ZERO);
    FutureTask<CompletionStage<String>> call = inThread(() -> bean.later(work));
    await().until(() -> lock.info().waiters() == 1);
    assertThat(call).isNotDone();

    held.close();
    CompletableFuture<String> result = call.get(1, MINUTES).toCompletableFuture();

    assertThat(lock.isLocked()).isTrue();
    work.complete("done");
    assertThat(result.get(1, MINUTES)).isEqualTo("done");
    assertThat(lock.isLocked()).isFalse();
  }

  @Locked
  @ApplicationScoped
  public static class OnClass extends Reporter {
    public List<String> plain() {
      return held();
    }

    @Locked("own")
    public List<String> annotated() {
      return held();
    }
  }

  @Test
  void aBindingOnAClassAppliesUnlessTheMethodHasItsOwn() {
    OnClass bean = start(OnClass.class);

    assertThat(bean.plain()).containsExactly(OnClass.class.getName() + " x1");
    assertThat(bean.annotated()).containsExactly("own x1");
  }

  @Stereotype
  @Locked("ledger")
  @ApplicationScoped
  @Retention(RUNTIME)
  public @interface Ledger {}

  @Ledger
  public static class OnStereotype extends Reporter {
    public List<String> post() {
      return held();
    }
  }

  @Test
  void aBindingOnAStereotypeApplies() {
    assertThat(start(OnStereotype.class).post()).containsExactly("ledger x1");
  }

  @ApplicationScoped
  public static class Catalog {
    private final CompletableFuture<String> lost = new CompletableFuture<>();

    @Inject
    @LockName("${catalog.name:catalog}")
    DistributedReadWriteLock lock;

    public DistributedReadWriteLock lock() {
      return lock;
    }

    public CompletableFuture<String> lost() {
      return lost;
    }

    void onLoss(@Observes LockLost event) {
      lost.complete(event.lockName());
    }
  }

  @Test
  void anInjectedLockExcludesAndItsLossIsAnEvent() throws Exception {
    Catalog catalog = start(Catalog.class);

    catalog.lock().readLock().withLease(Duration.ofSeconds(1)).lock();
    assertThat(catalog.lost().get(1, MINUTES)).isEqualTo("catalog");

    try (LockHandle held = catalog.lock().readLock().acquire(Duration.ZERO)) {
      assertThat(otherNode.getLock("catalog").tryLock()).isFalse();
      held.ensureValid();
    }
  }

  @SessionScoped
  public static class Cart implements Serializable {
    private static final long serialVersionUID = 1L;

    @Inject
    @LockName("cart")
    DistributedLock lock;

    @Locked("cart")
    public int entries() {
      return lock.getHoldCount();
    }
  }

  @Test
  void aPassivatedBeanStillLocks() throws Exception {
    start(Cart.class);
    BeanManager beans = container.getBeanManager();
    Object cart = create(beans, beans.resolve(beans.getBeans(Cart.class)));

    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(cart);
    }
    Object copy = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();

    assertThat(((Cart) copy).entries()).isEqualTo(1);
  }

  /** The instance that a session would hold, not a proxy for it. */
  private static <T> T create(BeanManager beans, Bean<T> bean) {
    return bean.create(beans.createCreationalContext(bean));
  }

  public static class Mistyped {
    @Locked("stock:#{skew}")
    public void place(String sku) {}
  }

  /** OpenWebBeans logs an extension's problems, and its exception only points to the log. */
  @Test
  void aWrongAnnotationFailsTheDeployment() {
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    StreamHandler handler = new StreamHandler(log, new SimpleFormatter());
    Logger root = Logger.getLogger("");
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    // After a failed start, it refuses to start again with the same class loader.
    thread.setContextClassLoader(new ClassLoader(before) {});
    root.addHandler(handler);
    try {
      assertThatThrownBy(() -> start(Mistyped.class)).isInstanceOf(DeploymentException.class);
    } finally {
      root.removeHandler(handler);
      thread.setContextClassLoader(before);
    }

    handler.flush();
    assertThat(log.toString(Charset.defaultCharset()))
        .contains("Holdfast found 1 problem", "there is no parameter 'skew'");
  }

  @ApplicationScoped
  public static class Worker {
    private final CompletableFuture<Boolean> lockedAtTheEnd = new CompletableFuture<>();

    @Inject
    @LockName("farewell")
    DistributedLock farewell;

    @Locked(value = "#{name}", waitTime = "forever")
    public <T> T run(String name, Callable<T> work) throws Exception {
      return work.call();
    }

    public CompletableFuture<Boolean> lockedAtTheEnd() {
      return lockedAtTheEnd;
    }

    @PreDestroy
    void stop() {
      lockedAtTheEnd.complete(farewell.tryLock());
      farewell.unlock();
    }
  }

  @Test
  void atShutdownTheRunningCallFinishesAndTheWaiterIsWoken() throws Exception {
    Worker worker = start(Worker.class);
    CompletableFuture<Boolean> lockedAtTheEnd = worker.lockedAtTheEnd();
    DistributedLock work = otherNode.getLock("work");
    CountDownLatch finish = new CountDownLatch(1);
    FutureTask<Boolean> running =
        inThread(() -> worker.run("work", () -> finish.await(1, MINUTES) && work.isLocked()));
    await().until(work::isLocked);
    FutureTask<Boolean> waiting = inThread(() -> worker.run("work", () -> true));
    DistributedLock own = container.select(LockManager.class).get().getLock("work");
    await().until(() -> own.info().waiters() == 1);

    FutureTask<Boolean> stopping =
        inThread(
            () -> {
              container.close();
              return true;
            });

    assertThatThrownBy(() -> waiting.get(1, MINUTES))
        .hasCauseInstanceOf(LockUnavailableException.class);
    assertThat(lockedAtTheEnd).as("beans outlive the running call").isNotDone();
    finish.countDown();
    assertThat(running.get(1, MINUTES)).isTrue();
    stopping.get(1, MINUTES);
    assertThat(lockedAtTheEnd).isCompletedWithValue(true);
    assertThat(work.isLocked()).isFalse();
    assertThatThrownBy(own::tryLock).hasMessageContaining("the lock manager is closed");
  }

  @ApplicationScoped
  public static class Leading extends Reporter {
    private final CompletableFuture<List<String>> held = new CompletableFuture<>();

    @Leader("leading")
    @Locked("inner")
    public void lead() throws InterruptedException {
      held.complete(held());
      new CountDownLatch(1).await();
    }

    public CompletableFuture<List<String>> heldByTheLeader() {
      return held;
    }
  }

  @Test
  void aLeaderRunsThroughItsInterceptorsUntilShutdown() throws Exception {
    assertThat(start(Leading.class).heldByTheLeader().get(1, MINUTES)).containsExactly("inner x1");
    assertThat(otherNode.getLock("leading").isLocked()).isTrue();

    container.close();

    assertThat(otherNode.getLock("leading").isLocked()).isFalse();
  }

  private static <T> FutureTask<T> inThread(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    new Thread(task).start();
    return task;
  }
}
