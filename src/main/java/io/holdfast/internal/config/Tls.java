package io.holdfast.internal.config;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The stores for TLS connections; where one is null, the JVM's is used. */
public record Tls(
    @Nullable Path trustStore,
    @Nullable String trustStorePassword,
    @Nullable Path keyStore,
    @Nullable String keyStorePassword) {

  @Override
  public String toString() {
    return "Tls[trustStore=" + trustStore + ", keyStore=" + keyStore + "]";
  }
}
