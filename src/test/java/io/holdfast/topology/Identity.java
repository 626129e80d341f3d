package io.holdfast.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A self-signed certificate for {@code localhost}, in the forms that Java and Redis read. */
record Identity(Path keyStore, Path trustStore, Path certificate, Path key) {
  static final String PASSWORD = "store-secret";

  static Identity generate(Path directory, String name) throws Exception {
    Identity files =
        new Identity(
            directory.resolve(name + ".p12"),
            directory.resolve(name + "-trust.p12"),
            directory.resolve(name + ".crt"),
            directory.resolve(name + ".key"));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-alias", name, "-dname", "CN=" + name));
    command.addAll(List.of("-ext", "san=dns:localhost", "-startdate", "-1d"));
    command.addAll(List.of("-keystore", files.keyStore.toString(), "-storepass", PASSWORD));
    Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    assertThat(keytool.waitFor()).as(output).isZero();

    char[] password = PASSWORD.toCharArray();
    KeyStore keys = KeyStore.getInstance(files.keyStore.toFile(), password);
    writePem(files.certificate, "CERTIFICATE", keys.getCertificate(name).getEncoded());
    writePem(files.key, "PRIVATE KEY", keys.getKey(name, password).getEncoded());
    KeyStore trust = KeyStore.getInstance("PKCS12");
    trust.load(null, null);
    trust.setCertificateEntry(name, keys.getCertificate(name));
    try (OutputStream out = Files.newOutputStream(files.trustStore)) {
      trust.store(out, password);
    }
    return files;
  }

  private static void writePem(Path file, String label, byte[] der) throws IOException {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    Files.writeString(
        file, "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n".formatted(label, body));
  }
}
