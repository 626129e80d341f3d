package io.holdfast.topology;

import static io.holdfast.testing.Identity.PASSWORD;
import static io.holdfast.topology.Checks.ENDLESS_LEASE;
import static io.holdfast.topology.Checks.assertHearsMessages;
import static io.holdfast.topology.Checks.assertRefused;
import static io.holdfast.topology.Checks.assertWorks;
import static io.holdfast.topology.Checks.awaitSubscribers;
import static io.holdfast.topology.Checks.managerWith;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.LockManager;
import io.holdfast.LockUnavailableException;
import io.holdfast.testing.Identity;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Port;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.SslOptions;

@LockTests
class TlsTest {
  private static Identity redis;
  private static Identity client;

  @BeforeAll
  static void generateCertificates(@TempDir Path directory) throws Exception {
    redis = Identity.generate(directory, "redis");
    client = Identity.generate(directory, "client");
  }

  @Test
  void locksAndMessagesGoOverTls(Rig rig) throws Exception {
    Port port = rig.closeLater(Port.reserve());
    RedisServer server = start(rig, port, false);
    trust(rig, redis);

    LockManager manager = rig.newManager(ENDLESS_LEASE);

    assertWorks(rig.lock(manager));
    awaitSubscribers(rig, server, 1);
    assertHearsMessages(rig, manager);
  }

  @Test
  void theCertificateMustHaveTheHostsNameOrTheOneThatIsSet(Rig rig) throws Exception {
    Port port = rig.closeLater(Port.reserve());
    start(rig, port, false);
    trust(rig, redis);

    assertRefused(rig.lock(rig.newManager("url=rediss://127.0.0.1:" + port.number())), PASSWORD)
        .withMessageContainingAll(
            "No subject alternative names matching", "holdfast.tls.host-name");
    assertWorks(
        rig.lock(
            rig.newManager("url=rediss://127.0.0.1:" + port.number(), "tls.host-name=LocalHost.")));
    assertRefused(rig.lock(rig.newManager("tls.host-name=redis.example")), PASSWORD)
        .withMessageContainingAll("redis.example", "holdfast.tls.host-name");
    assertRefused(rig.lock(rig.newManager("tls.host-name=my_redis")), PASSWORD)
        .withMessageContaining("holdfast.tls.host-name");
  }

  @Test
  void aCertificateThatIsNotTrustedIsRefused(Rig rig) {
    start(rig, rig.closeLater(Port.reserve()), false);
    trust(rig, client);

    assertRefused(rig.lock(), PASSWORD)
        .withMessageContainingAll("PKIX", "holdfast.tls.trust-store");
  }

  @Test
  void aServerThatWantsAClientCertificateGetsOneOrRefuses(Rig rig) throws Exception {
    start(rig, rig.closeLater(Port.reserve()), true);
    trust(rig, redis);

    assertRefused(rig.lock(rig.newManager()), PASSWORD)
        .withMessageContaining("holdfast.tls.certificate");
    rig.configure("tls.key-store=" + client.keyStore(), "tls.key-store-password=" + PASSWORD);
    assertWorks(rig.lock(rig.newManager()));
  }

  @Test
  void aClientCertificateThatTheServerDoesNotAcceptNamesItsSettings(Rig rig) {
    start(rig, rig.closeLater(Port.reserve()), true);
    trust(rig, redis);

    rig.configure("tls.certificate=" + redis.certificate(), "tls.key=" + redis.key());

    assertRefused(rig.lock()).withMessageContaining("holdfast.tls.key");
  }

  @Test
  void anExpiredCertificateIsCalledThat(@TempDir Path directory, Rig rig) throws Exception {
    // Java does not look at the dates of a certificate that it trusts directly.
    Identity signed =
        Identity.generate(directory, "old")
            .signedBy(redis, "-ext san=dns:localhost -startdate -9d -validity 1");
    start(rig, rig.closeLater(Port.reserve()), signed, client, false);
    trust(rig, redis);

    assertRefused(rig.lock()).withMessageContaining("Renew the server's certificate");
  }

  @Test
  @SuppressWarnings("deprecation") // Jedis 5 has nothing newer.
  void theApplicationsSocketFactoryComesBeforeTheSettingsWithAWarning(Rig rig) throws Exception {
    start(rig, rig.closeLater(Port.reserve()), false);
    trust(rig, client);
    JedisClientConfig config =
        DefaultJedisClientConfig.builder().ssl(true).sslSocketFactory(redis.sockets()).build();

    try (LockManager manager = managerWith(rig, config)) {
      assertWorks(rig.lock(manager));
    }

    assertThat(rig.awaitWarning("Ignoring the files in holdfast.tls")).contains("@ForLocks");
    assertThat(rig.warnings()).hasSize(1);
  }

  @Test
  @Tag("jedis6")
  void theApplicationsTlsSettingsAreUsed(Rig rig) throws Exception {
    start(rig, rig.closeLater(Port.reserve()), true);
    SslOptions options =
        SslOptions.builder()
            .trustStoreType("PKCS12")
            .keyStoreType("PKCS12")
            .truststore(redis.trustStore().toFile(), PASSWORD.toCharArray())
            .keystore(client.keyStore().toFile(), PASSWORD.toCharArray())
            .build();

    JedisClientConfig config = DefaultJedisClientConfig.builder().sslOptions(options).build();
    try (LockManager manager = managerWith(rig, config)) {
      assertWorks(rig.lock(manager));
    }
  }

  @Test
  void aStoreThatCannotBeOpenedIsABadSetting(Rig rig) {
    rig.configure("url=rediss://localhost:" + rig.closeLater(Port.reserve()).number());
    trust(rig, redis);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> rig.newManager("tls.trust-store-password=guess"))
        .withMessageContaining("holdfast.tls.trust-store-password")
        .withMessageNotContaining("guess");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> rig.newManager("tls.key-store=" + client.certificate()))
        .withMessageContainingAll("holdfast.tls.key-store", "PKCS12");
  }

  @Test
  void aFrozenServerCannotHoldUpTheHandshake(Rig rig) throws Exception {
    RedisServer server = start(rig, rig.closeLater(Port.reserve()), false);
    trust(rig, redis);
    server.freeze();

    assertThatExceptionOfType(LockUnavailableException.class)
        .isThrownBy(rig.lock(rig.newManager("timeout=300ms"))::isLocked)
        .withMessageContaining("No answer from localhost");
  }

  private static RedisServer start(Rig rig, Port port, boolean wantsCertificate) {
    return start(rig, port, redis, client, wantsCertificate);
  }

  static RedisServer start(
      Rig rig, Port port, Identity redis, Identity client, boolean wantsCertificate) {
    rig.configure("url=rediss://localhost:" + port.number());
    List<String> arguments = new ArrayList<>();
    arguments.addAll(List.of("--tls-port", Integer.toString(port.number())));
    arguments.addAll(List.of("--tls-cert-file", redis.certificate().toString()));
    arguments.addAll(List.of("--tls-key-file", redis.key().toString()));
    arguments.addAll(List.of("--tls-ca-cert-file", client.certificate().toString()));
    arguments.addAll(List.of("--tls-auth-clients", wantsCertificate ? "yes" : "no"));
    return rig.closeLater(RedisServer.start(arguments.toArray(String[]::new)));
  }

  static void trust(Rig rig, Identity trusted) {
    rig.configure(
        "tls.trust-store=" + trusted.trustStore(), "tls.trust-store-password=" + PASSWORD);
  }
}
