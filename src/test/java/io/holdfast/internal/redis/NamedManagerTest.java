package io.holdfast.internal.redis;

import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.DistributedLock;
import io.holdfast.LockLost;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.internal.Managers;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.runtime.Host;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** What a named manager tells people must lead them to that manager and its keys. */
@LockTests
class NamedManagerTest {
  private final List<LockLost> losses = new CopyOnWriteArrayList<>();

  @Test
  void aRefusedLoginNamesItsOwnKeys(Rig rig) {
    RedisServer server = rig.ownServer();
    try (LockManager jobs = jobs(rig, "url=redis://nobody:wrong@" + server.address())) {
      assertThatExceptionOfType(LockUnavailableException.class)
          .isThrownBy(() -> rig.lock(jobs).acquire(LONG))
          .withMessageContaining("holdfast.managers.jobs.password")
          .satisfies(e -> assertThat(e.getCause()).hasMessageNotContaining("holdfast.password"));
    }
  }

  @Test
  void soDoesARefusedCommand(Rig rig) {
    RedisServer server = rig.ownServer();
    server.call(redis -> redis.aclSetUser("app", "on", ">pw", "~other:*", "&*", "+@all"));
    try (LockManager jobs = jobs(rig, "url=redis://app:pw@" + server.address())) {
      assertThatExceptionOfType(LockUnavailableException.class)
          .isThrownBy(() -> rig.lock(jobs).acquire(LONG))
          .withMessageContaining("holdfast.managers.jobs.username");
    }
  }

  @Test
  void soDoesATlsFileThatCannotBeUsed(Rig rig) {
    String url = "url=rediss://" + rig.ownServer().address();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> jobs(rig, url, "tls.trust-store=pom.xml"))
        .withMessageStartingWith("holdfast.managers.jobs.tls.trust-store: cannot open it")
        .withMessageEndingWith("holdfast.managers.jobs.tls.trust-store-password");
  }

  @Test
  void aLossNamesItsManager(Rig rig) throws InterruptedException {
    rig.ownServer();
    rig.allowWarnings("was lost");
    try (LockManager jobs = jobs(rig)) {
      DistributedLock lock = rig.lock(jobs);
      var unused = lock.acquire(LONG);
      lock.forceUnlock();

      eventually().until(() -> !losses.isEmpty());
      assertThat(losses).map(LockLost::manager).containsExactly("jobs");
    }
  }

  private LockManager jobs(Rig rig, String... changes) {
    Map<String, String> keys = new HashMap<>();
    rig.settings(changes)
        .forEach(
            (key, value) -> keys.put(key.replace("holdfast.", "holdfast.managers.jobs."), value));
    Host plain = Host.plain();
    Host host = new Host(plain.threads(), null, losses::add, plain.observer(), null);
    return Managers.create(Settings.from(keys, "jobs"), host);
  }
}
