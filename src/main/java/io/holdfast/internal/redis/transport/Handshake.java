package io.holdfast.internal.redis.transport;

import io.holdfast.internal.config.Endpoint;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.io.IOException;
import java.net.Socket;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisCredentials;
import redis.clients.jedis.exceptions.JedisDataException;

/** The first commands on a connected socket: credentials, database and role. */
final class Handshake {
  /** What the settings say is at the other end. */
  enum Peer {
    REDIS,
    SENTINEL,
    /** A server that the sentinels have named as the primary. */
    SENTINELS_PRIMARY
  }

  private final Peer peer;
  private final Endpoint login;
  private final @Nullable JedisClientConfig config;
  private final @Nullable TokenShare tokens;

  /** {@code config} is the application's, if its credentials apply to this peer. */
  Handshake(
      Peer peer, Endpoint login, @Nullable JedisClientConfig config, @Nullable TokenShare tokens) {
    this.peer = peer;
    this.login = login;
    this.config = config;
    this.tokens = tokens;
  }

  void run(RedisConnection connection, Socket socket) throws IOException {
    authenticate(connection, socket);
    selectAndCheck(connection);
  }

  private void authenticate(RedisConnection connection, Socket socket) throws IOException {
    JedisClientConfig own = config;
    Supplier<RedisCredentials> provider =
        own == null ? null : Login.ask(connection, () -> provider(own));
    // Read before Jedis asks for the credentials, which are then at least as new.
    connection.setAccessToken(tokens == null ? null : tokens.latest());
    Login credentials = new Login(connection, provider, login);
    try {
      connection.logIn(socket.getInputStream(), socket.getOutputStream(), credentials);
    } catch (JedisDataException error) {
      String source =
          credentials.wasProvided() ? "the credentials of the @ForLocks bean" : loginKeys();
      throw Failures.ofAuth(connection, error, source, otherTopology());
    }
  }

  private Supplier<RedisCredentials> provider(JedisClientConfig own) {
    Supplier<RedisCredentials> manager = tokens == null ? null : tokens.start(own);
    return manager != null ? manager : own.getCredentialsProvider();
  }

  /**
   * Selects the database. It makes a round trip even with nothing to set up, so that no call is
   * sent to a frozen or closing server, where its outcome would be unknown.
   */
  private void selectAndCheck(RedisConnection connection) {
    boolean checkRole = peer == Peer.SENTINELS_PRIMARY;
    if (login.database() != 0) {
      connection.write(Resp.words("SELECT", Integer.toString(login.database())));
    }
    connection.write(Resp.words(checkRole ? "ROLE" : "PING"));
    connection.flush();

    if (login.database() != 0 && connection.read() instanceof JedisDataException error) {
      throw refusal(connection, error);
    }
    Object reply = connection.read();
    if (reply instanceof JedisDataException error) {
      if (!Failures.isDenial(error)) {
        throw refusal(connection, error);
      }
    } else if (checkRole && !Resp.text(Resp.list(reply).get(0)).equals("master")) {
      throw new StoreException(Kind.NOT_RUN, connection + " is not a primary now", null);
    }
  }

  private StoreException refusal(RedisConnection connection, JedisDataException error) {
    String ifNoPassword = "It needs a password: check " + loginKeys();
    return Failures.ofHandshake(
        connection, error, Advice.add(ifNoPassword, peer == Peer.SENTINEL ? otherTopology() : ""));
  }

  private String loginKeys() {
    return peer == Peer.SENTINEL
        ? "holdfast.sentinel.password and holdfast.sentinel.username"
        : "holdfast.password and holdfast.username, or the credentials in holdfast.url";
  }

  /** Sentinels have passwords of their own, so a refused login may be at the wrong server. */
  private String otherTopology() {
    if (peer == Peer.SENTINEL) {
      return Advice.MAY_NOT_BE_SENTINEL;
    }
    return peer == Peer.REDIS ? Advice.MAY_BE_SENTINEL : "";
  }
}
