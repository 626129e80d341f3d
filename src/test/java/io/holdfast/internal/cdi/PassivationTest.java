package io.holdfast.internal.cdi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.Hold;
import io.holdfast.Leadership;
import io.holdfast.LockManager;
import io.holdfast.LockName;
import io.holdfast.Locked;
import io.holdfast.internal.cdi.LeaderTest.Diary;
import io.holdfast.internal.cdi.LeaderTest.Outbox;
import jakarta.enterprise.context.ConversationScoped;
import jakarta.enterprise.context.SessionScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import jakarta.transaction.Transactional.TxType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jboss.weld.context.bound.BoundConversationContext;
import org.jboss.weld.context.bound.BoundLiteral;
import org.jboss.weld.context.bound.BoundSessionContext;
import org.jboss.weld.context.bound.MutableBoundRequest;
import org.jboss.weld.environment.se.Weld;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Beans and locks that are written out with a session, and read back. */
@Isolated("CDI.current() needs there to be one container")
class PassivationTest {
  abstract static class Cart implements Serializable {
    private static final long serialVersionUID = 1L;

    @Inject LockManager locks;

    @Inject
    @LockName("cart")
    DistributedLock lock;

    @Inject
    @LockName(value = "queue", fair = true)
    DistributedLock fair;

    @Inject
    @LockName("catalog")
    DistributedReadWriteLock catalog;

    private int visits;

    public int visit() {
      return ++visits;
    }

    public DistributedLock fair() {
      return fair;
    }

    public DistributedLock all() {
      return locks.getMultiLock(lock, fair, catalog.readLock());
    }

    @Locked("cart")
    public int entries() {
      return lock.getHoldCount();
    }

    @Transactional(TxType.REQUIRES_NEW)
    public String inNewTransaction() {
      return "new";
    }

    @Transactional(TxType.NOT_SUPPORTED)
    public String inNoTransaction() {
      return "none";
    }
  }

  @SessionScoped
  static class SessionCart extends Cart {
    private static final long serialVersionUID = 1L;
  }

  @ConversationScoped
  static class ConversationCart extends Cart {
    private static final long serialVersionUID = 1L;
  }

  @SessionScoped
  static class Dashboard implements Serializable {
    private static final long serialVersionUID = 1L;

    @Inject
    @LockName("outbox")
    Leadership outbox;

    Leadership outbox() {
      return outbox;
    }
  }

  @Test
  void anElectionIsReadBackAsTheApplications() throws Exception {
    try (App app = new App(Dashboard.class, Diary.class, Outbox.class).start()) {
      Hold hold = app.get(Diary.class).nextTerm();
      resume(app, new HashMap<>());

      Leadership copy = read(write(app.get(Dashboard.class).outbox()));

      assertThat(copy.isLeader()).isTrue();
      copy.close();
      assertThat(hold.isValid()).isFalse();
    }
  }

  @Test
  void aSessionsBeanLocksAfterPassivation() throws Exception {
    try (App app = new App(SessionCart.class).start()) {
      byte[] session = passivatedSession(app);

      resume(app, read(session));

      assertWorksAsACopy(app, app.get(SessionCart.class));
    }
  }

  @Test
  void andAfterARestartWithTheNewManager() throws Exception {
    String id = UUID.randomUUID().toString();
    byte[] session;
    try (App before = withContainerId(id).start()) {
      session = passivatedSession(before);
    }

    try (App after = withContainerId(id).start()) {
      resume(after, read(session));

      assertWorksAsACopy(after, after.get(SessionCart.class));
    }
  }

  @Test
  void aConversationsBeanLocksAfterPassivation() throws Exception {
    try (App app = new App(ConversationCart.class).start()) {
      BoundConversationContext context =
          app.container().select(BoundConversationContext.class, BoundLiteral.INSTANCE).get();
      Map<String, Object> session = new HashMap<>();
      MutableBoundRequest first = new MutableBoundRequest(new HashMap<>(), session);
      context.associate(first);
      context.activate();
      context.getCurrentConversation().begin("checkout");
      app.get(ConversationCart.class).visit();
      context.deactivate();
      context.dissociate(first);

      context.associate(new MutableBoundRequest(new HashMap<>(), read(write(session))));
      context.activate("checkout");

      assertWorksAsACopy(app, app.get(ConversationCart.class));
    }
  }

  @Test
  void everyKindOfLockComesBackEqual() throws Exception {
    try (App app = new App(Object.class).start()) {
      LockManager locks = app.locks();
      DistributedReadWriteLock readWrite = locks.getReadWriteLock("a");
      DistributedLock leased = locks.getFairLock("b").withLease(Duration.ofSeconds(7));
      List<Object> originals =
          List.of(
              locks.getLock("a"),
              locks.getFairLock("a"),
              locks.getSemaphore("a", 3),
              leased,
              leased.withRenewedLease(Duration.ofSeconds(8)).withHoldAtLeast(Duration.ofSeconds(9)),
              readWrite,
              readWrite.readLock(),
              readWrite.writeLock(),
              locks.getMultiLock("a"),
              locks.getMultiLock(readWrite.readLock(), leased));

      List<Object> copies = read(write(originals));

      assertThat(copies).isEqualTo(originals).hasToString(originals.toString());
    }
  }

  @Test
  void aCopyReentersTheHoldOfTheOriginal() throws Exception {
    try (App app = new App(Object.class).start()) {
      DistributedLock lock = app.locks().getLock("cart");
      long token = lock.lockAndGetToken();

      DistributedLock copy = read(write(lock));

      assertThat(copy.lockAndGetToken()).isEqualTo(token);
      lock.unlock();
      assertThat(app.isLocked("cart")).isTrue();
      copy.unlock();
      assertThat(app.isLocked("cart")).isFalse();
    }
  }

  @Test
  void aLockComesBackToItsOwnContainer() throws Exception {
    try (App one = new App(Object.class).start();
        App two = new App(Object.class).start()) {
      DistributedLock both =
          one.locks().getMultiLock(one.locks().getLock("a"), two.locks().getLock("b"));

      DistributedLock copy = read(write(both));

      assertThat(copy).isEqualTo(both);
    }
  }

  @Test
  void aNamedManagerAndItsLocksAreReadBackAsThatManagers() throws Exception {
    try (App app = new App(Object.class).withManager("jobs").start()) {
      DistributedLock lock = app.locks("jobs").getLock("a");

      LockManager manager = read(write(app.locks("jobs")));
      DistributedLock copy = read(write(lock));

      assertThat(copy)
          .isEqualTo(lock)
          .isEqualTo(manager.getLock("a"))
          .isNotEqualTo(app.locks().getLock("a"));
    }
  }

  @Test
  void aLockOfAManagerMadeByHandSaysWhyItCannotBeWritten() {
    try (App app = new App(Object.class).start()) {
      DistributedLock foreign = app.other().getLock("b");
      DistributedLock mixed = app.locks().getMultiLock(app.locks().getLock("a"), foreign);

      for (DistributedLock lock : List.of(foreign, mixed)) {
        assertThatThrownBy(() -> write(lock))
            .isInstanceOf(NotSerializableException.class)
            .hasMessageContainingAll("'b'", "LockManager.create", "transient");
      }
    }
  }

  private static void assertWorksAsACopy(App app, Cart cart) {
    assertThat(cart.visit()).as("the state from before").isEqualTo(2);
    assertThat(cart.entries()).isEqualTo(1);
    assertThat(cart.inNewTransaction()).isEqualTo("new");
    assertThat(cart.inNoTransaction()).isEqualTo("none");
    assertThat(cart.fair()).isEqualTo(app.locks().getFairLock("queue"));

    DistributedLock all = cart.all();
    all.lock();
    assertThat(List.of("cart", "queue", "catalog")).allMatch(app::isLocked);
    all.unlock();
    assertThat(List.of("cart", "queue", "catalog")).noneMatch(app::isLocked);
  }

  private static App withContainerId(String id) {
    Weld weld = new Weld(id).disableDiscovery().skipShutdownHook();
    return new App(weld.addExtension(new HoldfastExtension()), SessionCart.class);
  }

  private static byte[] passivatedSession(App app) throws Exception {
    Map<String, Object> session = new HashMap<>();
    BoundSessionContext context = resume(app, session);
    app.get(SessionCart.class).visit();
    context.deactivate();
    context.dissociate(session);
    return write(session);
  }

  private static BoundSessionContext resume(App app, Map<String, Object> session) {
    BoundSessionContext context =
        app.container().select(BoundSessionContext.class, BoundLiteral.INSTANCE).get();
    context.associate(session);
    context.activate();
    return context;
  }

  private static byte[] write(Object object) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(object);
    }
    return bytes.toByteArray();
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Each test reads what it wrote.
  private static <T> T read(byte[] bytes) throws Exception {
    return (T) new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject();
  }
}
