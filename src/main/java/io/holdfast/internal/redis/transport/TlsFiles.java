package io.holdfast.internal.redis.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.internal.config.Tls;
import io.holdfast.internal.text.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Reads the files that {@code holdfast.tls} names. */
final class TlsFiles {
  private static final char[] NO_PASSWORD = {};
  private static final Map<String, String> SIGNATURES =
      Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA");

  private TlsFiles() {}

  /**
   * @throws IllegalArgumentException that names the setting, if a file cannot be used
   */
  static SSLSocketFactory load(Tls tls) {
    if (!tls.hasFiles()) {
      return (SSLSocketFactory) SSLSocketFactory.getDefault();
    }
    KeyManager[] keys = keys(tls);
    TrustManager[] trust = trust(tls);
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys, trust, null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException("This JVM cannot set up TLS: " + e.getMessage(), e);
    }
  }

  private static TrustManager @Nullable [] trust(Tls tls) {
    Path file = tls.trustStore();
    if (file == null) {
      return null;
    }
    return read(
        "trust-store",
        "a PEM file of certificates, or a PKCS12 or JKS file with its password in"
            + " holdfast.tls.trust-store-password",
        () -> {
          TrustManagerFactory factory =
              TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
          factory.init(trusted(file, tls.trustStorePassword()));
          return factory.getTrustManagers();
        });
  }

  private static KeyStore trusted(Path file, @Nullable String password)
      throws IOException, GeneralSecurityException {
    KeyStore store = emptyStore();
    for (Certificate certificate : certificates(file)) {
      store.setCertificateEntry(Integer.toString(store.size()), certificate);
    }
    if (store.size() == 0) {
      store = KeyStore.getInstance(file.toFile(), password == null ? null : password.toCharArray());
    }
    if (store.size() == 0 && password == null) {
      // PKCS12 tells an empty password from none, and hides its certificates without it.
      store = KeyStore.getInstance(file.toFile(), NO_PASSWORD);
    }
    if (store.size() == 0) {
      throw new GeneralSecurityException("it has no certificate that Java takes as trusted");
    }
    return store;
  }

  private static KeyManager @Nullable [] keys(Tls tls) {
    Path store = tls.keyStore();
    Path certificate = tls.certificate();
    Path key = tls.key();
    if (store != null) {
      String given = tls.keyStorePassword();
      char[] password = given == null ? NO_PASSWORD : given.toCharArray();
      return read(
          "key-store",
          "a PKCS12 or JKS file with its password in holdfast.tls.key-store-password; PEM files go"
              + " in holdfast.tls.certificate and holdfast.tls.key",
          () -> keyManagers(KeyStore.getInstance(store.toFile(), password), password));
    }
    if (certificate == null || key == null) {
      return null;
    }
    Certificate[] chain = read("certificate", "a PEM file", () -> chain(certificate));
    return read(
        "key",
        "the certificate's key in a PEM file, as unencrypted PKCS#8; convert others with"
            + " 'openssl pkcs8 -topk8 -nocrypt'",
        () -> {
          KeyStore pair = emptyStore();
          pair.setKeyEntry("client", privateKey(key, chain[0]), NO_PASSWORD, chain);
          return keyManagers(pair, NO_PASSWORD);
        });
  }

  private static KeyManager[] keyManagers(KeyStore store, char[] password)
      throws GeneralSecurityException {
    for (String alias : Collections.list(store.aliases())) {
      if (store.isKeyEntry(alias)) {
        KeyManagerFactory factory =
            KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, password);
        return factory.getKeyManagers();
      }
    }
    throw new GeneralSecurityException("it has no private key");
  }

  private static Certificate[] chain(Path file) throws IOException, GeneralSecurityException {
    List<Certificate> chain = certificates(file);
    if (chain.isEmpty()) {
      throw new GeneralSecurityException("it has no BEGIN CERTIFICATE line");
    }
    return chain.toArray(Certificate[]::new);
  }

  private static PrivateKey privateKey(Path file, Certificate certificate)
      throws IOException, GeneralSecurityException {
    List<byte[]> keys = pemBlocks(file, "PRIVATE KEY");
    if (keys.isEmpty()) {
      throw new GeneralSecurityException("it has no BEGIN PRIVATE KEY line");
    }
    PublicKey expected = certificate.getPublicKey();
    PrivateKey key =
        KeyFactory.getInstance(expected.getAlgorithm())
            .generatePrivate(new PKCS8EncodedKeySpec(keys.get(0)));
    if (!isPair(key, expected)) {
      throw new GeneralSecurityException("it is not the key of the first certificate");
    }
    return key;
  }

  /** Other kinds of key are left for the server to check. */
  private static boolean isPair(PrivateKey key, PublicKey expected)
      throws GeneralSecurityException {
    String algorithm = SIGNATURES.get(expected.getAlgorithm());
    if (algorithm == null) {
      return true;
    }
    Signature signature = Signature.getInstance(algorithm);
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(expected);
    return signature.verify(signed);
  }

  private static List<Certificate> certificates(Path file)
      throws IOException, GeneralSecurityException {
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    List<Certificate> certificates = new ArrayList<>();
    for (byte[] block : pemBlocks(file, "(?:TRUSTED )?CERTIFICATE")) {
      certificates.add(factory.generateCertificate(new ByteArrayInputStream(block)));
    }
    return certificates;
  }

  /** A file may also hold comments and other blocks, such as a key beside its certificate. */
  private static List<byte[]> pemBlocks(Path file, String label) throws IOException {
    return Pattern.compile("-----BEGIN " + label + "-----([^-]*)")
        .matcher(Files.readString(file, ISO_8859_1))
        .results()
        .map(block -> Base64.getMimeDecoder().decode(block.group(1)))
        .toList();
  }

  /** PKCS12 would spend time on encrypting the key, and refuse a chain that repeats its CA. */
  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }

  private static <T> T read(String key, String expected, Callable<T> reader) {
    try {
      return reader.call();
    } catch (Exception e) {
      String reason = Text.printable(String.valueOf(e.getMessage()));
      throw new IllegalArgumentException(
          "holdfast.tls.%s: cannot open it (%s); it must be %s".formatted(key, reason, expected),
          e);
    }
  }
}
