package io.holdfast.internal.redis.transport;

import io.holdfast.internal.config.Tls;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.SslOptions;

/**
 * Puts TLS on a connected socket. What the application's {@link JedisClientConfig} sets comes
 * before {@code holdfast.tls}. Stores are read for each connection, so certificates can rotate.
 */
@SuppressWarnings("deprecation") // Applications still set a socket factory and its parameters.
final class TlsLayer {
  private final Tls stores;
  private final JedisClientConfig config;

  TlsLayer(Tls stores, JedisClientConfig config) {
    this.stores = stores;
    this.config = config;
  }

  static boolean isWanted(JedisClientConfig config) {
    return config.isSsl() || config.getSslOptions() != null;
  }

  /** Throws {@link IllegalArgumentException} if the stores in the settings cannot be opened. */
  static void check(Tls stores) {
    check(new Tls(stores.trustStore(), stores.trustStorePassword(), null, null), "trust-store");
    check(new Tls(null, null, stores.keyStore(), stores.keyStorePassword()), "key-store");
  }

  /** The host's name, not its address, is what the server is told and the certificate must have. */
  Socket secure(RedisConnection connection, Socket plain, Target target) throws IOException {
    String host = target.host();
    int port = target.socket().getPort();
    SslOptions options = config.getSslOptions();
    HostnameVerifier verifier = config.getHostnameVerifier();
    SSLSocket socket = (SSLSocket) factory(options).createSocket(plain, host, port, true);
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

  private SSLSocketFactory factory(@Nullable SslOptions options) {
    try {
      if (options != null) {
        return options.createSslContext().getSocketFactory();
      }
      return config.getSslSocketFactory() != null ? config.getSslSocketFactory() : load(stores);
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new StoreException(Kind.REFUSED, "Cannot open a TLS store: " + e.getMessage(), e);
    }
  }

  private static void check(Tls one, String key) {
    try {
      if (one.trustStore() != null || one.keyStore() != null) {
        load(one);
      }
    } catch (IOException | GeneralSecurityException e) {
      String message =
          "holdfast.tls.%1$s: cannot open it (%2$s); it must be a PKCS12 or JKS file, with its"
              + " password in holdfast.tls.%1$s-password";
      throw new IllegalArgumentException(message.formatted(key, e.getMessage()), e);
    }
  }

  private static SSLSocketFactory load(Tls stores) throws IOException, GeneralSecurityException {
    if (stores.trustStore() == null && stores.keyStore() == null) {
      return (SSLSocketFactory) SSLSocketFactory.getDefault();
    }
    SslOptions.Builder options = SslOptions.builder();
    if (stores.trustStore() != null) {
      options.truststore(stores.trustStore().toFile(), chars(stores.trustStorePassword()));
    }
    if (stores.keyStore() != null) {
      options.keystore(stores.keyStore().toFile(), chars(stores.keyStorePassword()));
    }
    return options.build().createSslContext().getSocketFactory();
  }

  private static char @Nullable [] chars(@Nullable String password) {
    return password == null ? null : password.toCharArray();
  }
}
