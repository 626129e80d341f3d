package io.holdfast.topology;

import static io.holdfast.testing.Timing.eventually;
import static io.holdfast.topology.Checks.assertRefused;
import static io.holdfast.topology.Checks.assertWorks;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.DistributedLock;
import io.holdfast.testing.Identity;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Port;
import io.holdfast.testing.Rig;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Certificates and keys in the forms in which people get them. */
@LockTests
class TlsFilesTest {
  private static Identity redis;
  private static Identity client;
  private static Identity rsa;

  @BeforeAll
  static void generateCertificates(@TempDir Path directory) throws Exception {
    redis = Identity.generate(directory, "redis");
    client = Identity.generate(directory, "client");
    rsa =
        Identity.generate(directory, "rsa", "-keyalg RSA -keysize 2048")
            .signedBy(Identity.generate(directory, "ca", "-keyalg EC -ext bc:c"), "-validity 9");
  }

  @Test
  void everyCertificateOfAPemBundleIsTrusted(@TempDir Path directory, Rig rig) throws Exception {
    start(rig, false);
    String bundle =
        "\ufeff# Issuer: Société\n" + pem(client) + "\nsubject=CN = redis\n" + pem(redis);
    Path file = Files.writeString(directory.resolve("ca.txt"), bundle.replace("\n", "\r\n"));

    assertWorks(rig.lock(rig.newManager("tls.trust-store=" + file)));
  }

  @ParameterizedTest
  @CsvSource({"PKCS12,", "PKCS12,''", "JKS,''", "JKS,changeit"})
  void aTrustStoreNeedsNoPasswordUnlessItIsEncrypted(
      String type, String password, @TempDir Path directory, Rig rig) throws Exception {
    start(rig, false);
    KeyStore store = KeyStore.getInstance(type);
    store.load(null, null);
    char[] known = Identity.PASSWORD.toCharArray();
    store.setCertificateEntry(
        "ca", KeyStore.getInstance(redis.trustStore().toFile(), known).getCertificate("redis"));
    Path file = directory.resolve("trust");
    try (OutputStream out = Files.newOutputStream(file)) {
      store.store(out, password == null ? null : password.toCharArray());
    }

    assertWorks(rig.lock(rig.newManager("tls.trust-store=" + file)));
  }

  @Test
  void aClientCertificateAndItsKeyMayShareAFile(@TempDir Path directory, Rig rig) throws Exception {
    start(rig, true);
    Path both =
        Files.writeString(directory.resolve("both"), Files.readString(client.key()) + pem(client));
    rig.configure("tls.trust-store=" + redis.certificate());

    assertWorks(rig.lock(rig.newManager("tls.certificate=" + both, "tls.key=" + both)));
  }

  @Test
  void anRsaCertificateWithItsChainIsReadAgainForEachConnection(@TempDir Path directory, Rig rig)
      throws Exception {
    TlsTest.start(rig, rig.closeLater(Port.reserve()), redis, rsa, true);
    Path certificate = Files.writeString(directory.resolve("tls.crt"), pem(client));
    Path key = Files.copy(client.key(), directory.resolve("tls.key"));
    rig.configure("tls.trust-store=" + redis.certificate());
    DistributedLock lock =
        rig.lock(rig.newManager("tls.certificate=" + certificate, "tls.key=" + key));
    assertRefused(lock).withMessageContaining("holdfast.tls.certificate");

    // As when a full chain and the CA's file are joined.
    String chain = pem(rsa);
    Files.writeString(certificate, chain + chain.substring(chain.lastIndexOf("-----BEGIN")));
    Files.writeString(key, Files.readString(rsa.key()));

    eventually().ignoreExceptions().until(() -> !lock.isLocked());
    assertWorks(lock);
  }

  @Test
  void aFileThatIsOfNoUseFailsAtTheStartAndNamesItsSetting(@TempDir Path directory, Rig rig)
      throws Exception {
    rig.configure("url=rediss://localhost:" + rig.closeLater(Port.reserve()).number());
    String secret = Files.readString(client.key());
    Path legacy =
        Files.writeString(directory.resolve("legacy"), secret.replace("PRIVATE", "EC PRIVATE"));
    Path empty = Files.createFile(directory.resolve("empty"));
    Path huge = Files.write(directory.resolve("huge"), new byte[10_000_001]);
    String certificate = "tls.certificate=" + client.certificate();
    String key = "tls.key=" + client.key();
    String keyStore = "tls.key-store=" + client.keyStore();

    Map.ofEntries(
            Map.entry(List.of("tls.trust-store=" + redis.trustStore()), "trust-store-password"),
            Map.entry(List.of("tls.trust-store=" + empty), "holdfast.tls.trust-store: cannot"),
            Map.entry(List.of("tls.trust-store=" + client.key()), "PEM file of certificates"),
            Map.entry(List.of("tls.trust-store=" + huge), "more than 10 MB"),
            Map.entry(List.of(keyStore), "holdfast.tls.key-store-password"),
            Map.entry(
                List.of(
                    "tls.key-store=" + client.trustStore(),
                    "tls.key-store-password=" + Identity.PASSWORD),
                "no private key"),
            Map.entry(List.of(certificate), "needs holdfast.tls.key"),
            Map.entry(List.of(key), "needs holdfast.tls.certificate"),
            Map.entry(List.of(certificate, key, keyStore), "keep one of them"),
            Map.entry(List.of(certificate, "tls.key=" + legacy), "openssl pkcs8"),
            Map.entry(List.of(certificate, "tls.key=" + rsa.key()), "the certificate's key"),
            Map.entry(List.of(certificate, "tls.key=" + redis.key()), "not the key of the first"),
            Map.entry(List.of("tls.certificate=" + client.key(), key), "BEGIN CERTIFICATE"),
            Map.entry(List.of("tls.host-name=cache:6379"), "no scheme, port or *"),
            Map.entry(List.of("tls.host-name=cache", "url=redis://localhost:1"), "rediss://"))
        .forEach(
            (settings, cause) ->
                assertThatIllegalArgumentException()
                    .as("%s", settings)
                    .isThrownBy(() -> rig.newManager(settings.toArray(String[]::new)))
                    .withMessageContaining(cause)
                    .withMessageNotContaining(secret.substring(40, 60)));
  }

  private static void start(Rig rig, boolean wantsCertificate) {
    TlsTest.start(rig, rig.closeLater(Port.reserve()), redis, client, wantsCertificate);
  }

  private static String pem(Identity identity) throws Exception {
    return Files.readString(identity.certificate());
  }
}
