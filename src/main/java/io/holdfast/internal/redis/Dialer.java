package io.holdfast.internal.redis;

import io.holdfast.internal.config.Endpoint;
import io.holdfast.internal.config.Sentinel;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.io.IOException;
import java.net.Socket;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.HostAndPortMapper;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisCredentials;
import redis.clients.jedis.RedisCredentialsProvider;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * Opens connections to one kind of server: TCP, TLS, credentials, database and role. It speaks
 * RESP2, and needs neither {@code HELLO} nor {@code CLIENT}.
 */
final class Dialer {
  private final Settings settings;
  private final Endpoint login;
  private final JedisClientConfig config;
  private final boolean toSentinels;

  /** For the servers that keep the locks. The endpoint gives everything but their addresses. */
  Dialer(Settings settings, Endpoint login, JedisClientConfig config) {
    this(settings, login, config, false);
  }

  private Dialer(Settings settings, Endpoint login, JedisClientConfig config, boolean toSentinels) {
    this.settings = settings;
    this.login = login;
    this.config = config;
    this.toSentinels = toSentinels;
  }

  /** The same TLS settings, with the sentinels' own credentials. */
  Dialer forSentinels(Sentinel own) {
    Endpoint theirs = new Endpoint(login.host(), 0, login.tls(), 0, own.user(), own.password());
    return new Dialer(settings, theirs, config, true);
  }

  /** Makes the wire ready for calls and returns null, or closes it and returns what went wrong. */
  @Nullable StoreException open(Wire wire, HostAndPort address) {
    try {
      HostAndPortMapper mapper = config.getHostAndPortMapper();
      HostAndPort mapped = mapper == null ? null : mapper.getHostAndPort(address);
      connect(wire, mapped == null ? address : mapped);
      greet(wire, address);
      return null;
    } catch (IOException | RuntimeException | Error e) {
      boolean timedOut = wire.isAborted();
      wire.abort();
      if (e instanceof StoreException known) {
        return known;
      }
      return timedOut
          ? new StoreException(Kind.NOT_RUN, "No answer from " + address + " on connecting", null)
          : Failures.ofConnecting(address, e);
    }
  }

  private void connect(Wire wire, HostAndPort to) throws IOException {
    Socket socket = wire.connect(to.getHost(), to.getPort(), settings.timeout().toMillis());
    if (login.tls() || TlsLayer.isWanted(config)) {
      socket = new TlsLayer(settings.tls(), config).secure(socket, to.getHost(), to.getPort());
    }
    wire.attach(socket.getInputStream(), socket.getOutputStream());
  }

  /**
   * Takes one round trip even if there is nothing to set up. No call is then sent to a server that
   * is frozen or about to hang up, where its outcome would be unknown.
   */
  private void greet(Wire wire, HostAndPort address) throws IOException {
    byte[][] auth = auth();
    boolean checkRole = settings.sentinel() != null && !toSentinels;
    if (auth != null) {
      wire.write(auth);
    }
    if (login.database() != 0) {
      wire.write(Resp.words("SELECT", Integer.toString(login.database())));
    }
    wire.write(Resp.words(checkRole ? "ROLE" : "PING"));
    wire.flush();

    if (auth != null && wire.read() instanceof JedisDataException error) {
      throw Failures.ofAuth(address, error);
    }
    if (login.database() != 0 && wire.read() instanceof JedisDataException error) {
      throw Failures.ofGreeting(address, error);
    }
    Object reply = wire.read();
    if (reply instanceof JedisDataException error) {
      if (!Failures.isDenial(error)) {
        throw Failures.ofGreeting(address, error);
      }
    } else if (checkRole && !Resp.text(Resp.list(reply).get(0)).equals("master")) {
      throw new StoreException(Kind.NOT_RUN, address + " is not a primary now", null);
    }
  }

  private byte @Nullable [][] auth() {
    byte[][] supplied = toSentinels ? null : supplied();
    return supplied != null ? supplied : auth(login.user(), login.password());
  }

  private static byte @Nullable [][] auth(@Nullable String user, @Nullable String password) {
    if (password == null) {
      return null;
    }
    return user == null ? Resp.words("AUTH", password) : Resp.words("AUTH", user, password);
  }

  private static byte @Nullable [][] auth(@Nullable RedisCredentials credentials) {
    char[] password = credentials == null ? null : credentials.getPassword();
    return credentials == null || password == null
        ? null
        : auth(credentials.getUser(), new String(password));
  }

  private byte @Nullable [][] supplied() {
    try {
      Supplier<RedisCredentials> source =
          config.getAuthXManager() != null
              ? config.getAuthXManager()
              : config.getCredentialsProvider();
      if (!(source instanceof RedisCredentialsProvider provider)) {
        return source == null ? null : auth(source.get());
      }
      provider.prepare();
      try {
        return auth(provider.get());
      } finally {
        provider.cleanUp();
      }
    } catch (RuntimeException e) {
      // Its message is the application's, and could hold anything.
      String message = "The @ForLocks credentials provider threw " + e.getClass().getName();
      throw new StoreException(Kind.NOT_RUN, message, null);
    }
  }
}
