package io.holdfast.internal.redis.transport;

import io.holdfast.internal.config.Tls;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.Objects;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.SslOptions;

/**
 * Puts TLS on one connected socket. What the application's {@link JedisClientConfig} sets comes
 * before {@code holdfast.tls}. Files are read for each connection, so certificates can rotate.
 *
 * <p>Jedis's own socket factory cannot do this: it looks the host up for each connection, and
 * cannot dial one address while it verifies a name.
 */
@SuppressWarnings("deprecation") // Applications still set a socket factory and its parameters.
final class TlsLayer {
  private final Tls settings;
  private final JedisClientConfig config;
  private final @Nullable SslOptions options;

  TlsLayer(Tls settings, JedisClientConfig config) {
    this.settings = settings;
    this.config = config;
    options = JedisVersion.isAtLeast6() ? config.getSslOptions() : null;
  }

  boolean isWantedByConfig() {
    return config.isSsl() || options != null;
  }

  /** Whether the config's certificates take the place of files in the settings. */
  boolean ignoresFiles() {
    return settings.hasFiles() && (options != null || config.getSslSocketFactory() != null);
  }

  /** The host's name, not its address, is what the server is told and the certificate must have. */
  Socket secure(RedisConnection connection, Socket plain, Target target) throws IOException {
    String host = Objects.requireNonNullElse(settings.hostName(), target.host());
    int port = target.socket().getPort();
    HostnameVerifier verifier = config.getHostnameVerifier();
    SSLSocket socket = (SSLSocket) factory().createSocket(plain, host, port, true);
    SSLParameters given = options != null ? options.getSslParameters() : config.getSslParameters();
    if (given != null) {
      socket.setSSLParameters(given);
    }
    if (options == null && verifier == null) {
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
    }
    connection.waitForServer();
    socket.startHandshake();
    connection.waitFor("the @ForLocks HostnameVerifier");
    if (verifier != null && !verifier.verify(host, socket.getSession())) {
      String message = "The HostnameVerifier did not accept the certificate of " + connection;
      throw new StoreException(Kind.REFUSED, message, null);
    }
    return socket;
  }

  private SSLSocketFactory factory() {
    try {
      if (options != null) {
        return options.createSslContext().getSocketFactory();
      }
      SSLSocketFactory given = config.getSslSocketFactory();
      return given != null ? given : TlsFiles.load(settings);
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      throw new StoreException(Kind.REFUSED, "Cannot open a TLS store: " + e.getMessage(), e);
    }
  }
}
