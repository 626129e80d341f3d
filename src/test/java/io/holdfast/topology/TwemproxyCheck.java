package io.holdfast.topology;

import static io.holdfast.topology.Checks.assertWorks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.holdfast.LockUnavailableException;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.OtherServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What twemproxy cannot do. The suite {@code twemproxy} runs this by name. */
@LockTests
class TwemproxyCheck {
  @Test
  void listingFailsAndLeavesTheLocksConnectionAlone(Rig rig) throws Exception {
    Relay relay = relayToProxy(rig);
    AtomicInteger firstUses = new AtomicInteger();
    relay.watch(request -> firstUses.addAndGet(request.get(0).equals("EVAL") ? 1 : 0));
    assertWorks(rig.lock());
    int scripts = firstUses.get();

    assertThatExceptionOfType(LockUnavailableException.class)
        .isThrownBy(() -> rig.here().list("", 5))
        .withMessageContaining("SCAN");

    assertWorks(rig.lock());
    assertThat(firstUses).as("scripts sent in full, as on a new connection").hasValue(scripts);
  }

  @Test
  void theDefaultWakeUpsWarnOnceAndPoll(Rig rig) throws Exception {
    relayToProxy(rig);

    assertWorks(rig.lock(rig.newManager("wakeups=pubsub")));

    assertThat(rig.awaitWarning("Waiters will poll")).contains("holdfast.wakeups=poll");
    assertThat(rig.warnings()).hasSize(1);
  }

  @Test
  void aWrongTopologyIsNamed(Rig rig) {
    relayToProxy(rig);

    assertThatExceptionOfType(LockUnavailableException.class)
        .isThrownBy(rig.lock(rig.newManager("topology=cluster"))::tryLock)
        .withMessageContaining("holdfast.topology=cluster");
  }

  private static Relay relayToProxy(Rig rig) {
    OtherServer proxy = rig.closeLater(OtherServer.twemproxy(rig.ownServer().address()));
    Relay relay = rig.closeLater(Relay.to(proxy.address().getPort()));
    rig.configure("url=" + relay.url(), "wakeups=poll");
    return relay;
  }
}
