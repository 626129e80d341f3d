package io.holdfast.internal.config;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The settings of TLS connections. With no file at all, the JVM's stores are used.
 *
 * @param certificate present exactly when {@code key} is, and never with {@code keyStore}
 * @param hostName what every server's certificate must name, in place of the host that is dialled
 */
public record Tls(
    @Nullable Path trustStore,
    @Nullable String trustStorePassword,
    @Nullable Path keyStore,
    @Nullable String keyStorePassword,
    @Nullable Path certificate,
    @Nullable Path key,
    @Nullable String hostName) {

  static final Tls NONE = new Tls(null, null, null, null, null, null, null);

  public boolean hasFiles() {
    return trustStore != null || keyStore != null || certificate != null;
  }

  @Override
  public String toString() {
    return "Tls[trustStore=%s, keyStore=%s, certificate=%s, hostName=%s]"
        .formatted(trustStore, keyStore, certificate, hostName);
  }
}
