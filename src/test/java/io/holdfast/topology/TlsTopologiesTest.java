package io.holdfast.topology;

import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.topology.Checks.ENDLESS_LEASE;
import static io.holdfast.topology.Checks.assertHearsMessages;
import static io.holdfast.topology.Checks.assertRefused;
import static io.holdfast.topology.Checks.awaitSubscribers;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockHandle;
import io.holdfast.testing.Identity;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Port;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import io.holdfast.testing.SentinelSet;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Servers that speak only TLS, want a client certificate, and announce IP addresses. */
@LockTests
class TlsTopologiesTest {
  private static Identity identity;

  @BeforeAll
  static void generateCertificate(@TempDir Path directory) throws Exception {
    identity = Identity.generate(directory, "redis");
  }

  @Test
  void aClusterNeedsTheCertificatesNameAndThenFollowsASlot(Rig rig) throws Exception {
    RedisCluster cluster =
        rig.closeLater(RedisCluster.start(2, false, ofSeconds(15), identity.tlsOnly()));
    use(rig, cluster.settings());
    assertRefused(rig.lock(rig.newManager())).withMessageContaining("holdfast.tls.host-name");

    rig.configure("tls.host-name=localhost", ENDLESS_LEASE);
    int slot = RedisCluster.slot(rig.prefix() + rig.name());
    try (LockHandle hold = rig.lock().acquire(LONG)) {
      RedisServer owner = cluster.owner(slot);
      cluster.nodes().stream()
          .filter(node -> node != owner)
          .forEach(other -> cluster.moveSlot(slot, other));

      rig.assertTaken();
      assertThat(hold.isValid()).isTrue();
    }
    rig.assertFree();
    assertHearsMessages(rig, rig.here());
  }

  @Test
  void aHoldSurvivesASentinelFailover(Rig rig) throws Exception {
    SentinelSet set =
        rig.closeLater(SentinelSet.start(1, ofSeconds(30), List.of(), identity.tlsOnly()));
    use(rig, set.settings());
    assertRefused(rig.lock(rig.newManager())).withMessageContaining("holdfast.tls.host-name");

    rig.configure("tls.host-name=localhost");
    try (LockHandle hold = rig.lock().acquire(LONG)) {
      RedisServer promoted = set.failover();

      awaitSubscribers(rig, promoted, 1);
      rig.assertTaken();
      assertThat(hold.isValid()).isTrue();
    }
    rig.assertFree();
  }

  /** The URL has the certificate's name, so only the announced addresses lack it. */
  private static void use(Rig rig, Map<String, String> settings) {
    Checks.use(rig, settings);
    rig.configure(
        "url=" + settings.get("holdfast.url").replace(Port.HOST, "localhost"),
        "tls.trust-store=" + identity.certificate(),
        "tls.certificate=" + identity.certificate(),
        "tls.key=" + identity.key());
  }
}
