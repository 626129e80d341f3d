package io.holdfast.contract;

import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Timing.LONG;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.Across;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Making a manager. */
@LockTests
class ManagerTest {
  @Across(kinds = PLAIN, stores = MEMORY)
  void onlyManagersOnOneNamedMemoryStoreShareLocks(Rig rig) throws Exception {
    LockHandle shared = rig.lock().acquire(LONG);
    rig.assertTaken();
    for (String url : List.of("memory:", "memory:", "memory:" + rig.name())) {
      assertThat(rig.lock(rig.newManager("url=" + url)).tryLock()).isTrue();
    }
    rig.allowWarnings("was lost: SHUTDOWN");
    shared.close();
  }

  @Test
  @Tag("scan")
  void managersWithDifferentPrefixesShareNothing(Rig rig) throws Exception {
    LockManager other = rig.newManager("prefix=" + rig.prefix() + "[*]");
    LockHandle ours = rig.lock().acquire(ZERO);
    LockHandle theirs = rig.lock(other).acquire(ZERO);

    assertThat(other.list("", 10)).extracting(LockInfo::name).containsExactly(rig.name());
    theirs.close();
    ours.close();
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void aMissingOrBadSettingIsRefusedByItsKey(Rig rig) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> LockManager.create(Map.of()))
        .withMessageContaining("holdfast.url");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> rig.newManager("lease=30"))
        .withMessageContaining("holdfast.lease");
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void thereIsNoCurrentHoldOutsideAnAnnotatedCall(Rig rig) {
    rig.lock().lock();
    assertThatIllegalStateException().isThrownBy(rig.here()::currentHold);
    rig.lock().unlock();
  }

  @Test
  void isCreatedWhileRedisIsDownAndWorksOnceItIsUp(Rig rig) throws Exception {
    rig.allowOutageWarnings();
    RedisServer server = rig.ownServer();
    server.stop();
    DistributedLock lock = rig.lock();
    assertThatThrownBy(lock::tryLock).isInstanceOf(LockUnavailableException.class);

    server.restart();

    lock.acquire(LONG).close();
  }
}
