package io.holdfast.internal.redis.transport;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.internal.config.Endpoint;
import io.holdfast.internal.config.Sentinel;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisCredentials;
import redis.clients.jedis.RedisCredentialsProvider;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * Opens connections to one kind of server: TCP, TLS, credentials, database and role. It speaks
 * RESP2, and needs neither {@code HELLO} nor {@code CLIENT}.
 *
 * <p>With an application's {@link JedisClientConfig} any of those steps may run its code. They are
 * then taken on another thread, which the caller stops waiting for when the connection is aborted.
 */
public final class Dialer {
  /** How often a thread that waits for another looks whether its connection has been aborted. */
  static final long POLL_MILLIS = 10;

  private static final JedisClientConfig DEFAULTS = new JedisClientConfig() {};

  private final Settings settings;
  private final Endpoint login;
  private final JedisClientConfig config;
  private final boolean toSentinels;

  /**
   * For the servers that keep the locks. The endpoint gives everything but their addresses.
   *
   * @throws IllegalArgumentException if a TLS store cannot be opened
   */
  public Dialer(Settings settings, Endpoint login, @Nullable JedisClientConfig config) {
    this(settings, login, config != null ? config : DEFAULTS, false);
    if (settings.tls().trustStore() != null || settings.tls().keyStore() != null) {
      TlsLayer.check(settings.tls());
    }
  }

  private Dialer(Settings settings, Endpoint login, JedisClientConfig config, boolean toSentinels) {
    this.settings = settings;
    this.login = login;
    this.config = config;
    this.toSentinels = toSentinels;
  }

  /** The same TLS settings, with the sentinels' own credentials. */
  public Dialer forSentinels(Sentinel own) {
    Endpoint theirs = new Endpoint(login.host(), 0, login.tls(), 0, own.user(), own.password());
    return new Dialer(settings, theirs, config, true);
  }

  @SuppressWarnings("ReferenceEquality") // The application's equals is its code too.
  boolean runsApplicationCode() {
    return config != DEFAULTS;
  }

  ServerAddress locate(HostAndPort name, IoThreads threads, Runnable onMove) {
    return new ServerAddress(name, config, threads, onMove);
  }

  /**
   * Makes the connection ready for calls and returns null, or closes it and returns what went
   * wrong.
   *
   * @param whileWaiting runs every few milliseconds while another thread logs in
   */
  @Nullable StoreException open(RedisConnection connection, Node node, Runnable whileWaiting) {
    ServerAddress address = node.location;
    Throwable failure;
    try {
      List<Target> targets = address.candidates(connection);
      Supplier<@Nullable Throwable> login = () -> logIn(connection, address, targets);
      failure =
          runsApplicationCode() ? await(login, node.logins, connection, whileWaiting) : login.get();
    } catch (InterruptedException | RuntimeException | Error e) {
      failure = e;
    }
    if (failure == null) {
      address.reached(connection);
      return null;
    }
    boolean aborted = connection.isAborted();
    connection.abort();
    Target tried = connection.target();
    // A wrong password or certificate would be as wrong at the name's other addresses.
    boolean refused = failure instanceof StoreException known && !known.worthRetrying();
    boolean unfit = aborted ? connection.isExpired() : !refused;
    if (tried != null && unfit && connection.waitingFor() == null) {
      address.avoid(tried);
    }
    if (failure instanceof StoreException known) {
      return known;
    }
    return aborted
        ? Failures.ofHandshakeTimeout(connection)
        : Failures.ofConnecting(connection, failure);
  }

  private static @Nullable Throwable await(
      Supplier<@Nullable Throwable> login,
      BlockingTasks tasks,
      RedisConnection connection,
      Runnable whileWaiting)
      throws InterruptedException {
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    CountDownLatch ended = new CountDownLatch(1);
    Runnable task =
        () -> {
          failure.set(login.get());
          ended.countDown();
        };
    connection.waitFor("earlier calls of the @ForLocks credentials provider or TLS code");
    for (boolean started = false; !connection.isAborted(); whileWaiting.run()) {
      started = started || tasks.tryStart(task, connection::isAborted);
      if (ended.await(POLL_MILLIS, MILLISECONDS)) {
        return failure.get();
      }
    }
    return Failures.ofHandshakeTimeout(connection);
  }

  /** Returns what went wrong, if anything. */
  private @Nullable Throwable logIn(
      RedisConnection connection, ServerAddress address, List<Target> targets) {
    try {
      Socket socket = connect(connection, address, targets);
      Target target = requireNonNull(connection.target());
      connection.waitFor("the TLS set-up");
      if (login.tls() || TlsLayer.isWanted(config)) {
        socket = new TlsLayer(settings.tls(), config).secure(connection, socket, target);
      }
      connection.attach(socket.getInputStream(), socket.getOutputStream());
      handshake(connection);
      return null;
    } catch (Exception | Error e) {
      // Code in Kotlin, for one, throws checked exceptions that it does not declare.
      return e;
    }
  }

  /** Connects to the first of the targets that accepts within its share of the time. */
  private Socket connect(RedisConnection connection, ServerAddress address, List<Target> targets)
      throws IOException {
    int share = (int) Math.min(settings.timeout().toMillis() / targets.size() + 1, 60_000);
    connection.waitForServer();
    for (int i = 0; ; i++) {
      boolean last = i == targets.size() - 1;
      connection.describeAs(address.describe(targets.subList(0, i + 1)));
      try {
        // A socket that never had a timeout reads with one system call instead of three.
        Socket socket = connection.connect(targets.get(i), last ? 0 : share);
        connection.describeAs(address.describe(targets.subList(i, i + 1)));
        return socket;
      } catch (IOException e) {
        if (last || connection.isAborted()) {
          throw e;
        }
        address.avoid(targets.get(i));
      }
    }
  }

  /**
   * Logs in and selects the database. It makes a round trip even with nothing to set up, so that no
   * call is sent to a frozen or closing server, where its outcome would be unknown.
   */
  private void handshake(RedisConnection connection) throws IOException {
    connection.waitFor("the @ForLocks credentials provider");
    byte[][] auth = auth();
    connection.waitForServer();
    boolean checkRole = settings.sentinel() != null && !toSentinels;
    if (auth != null) {
      connection.write(auth);
    }
    if (login.database() != 0) {
      connection.write(Resp.words("SELECT", Integer.toString(login.database())));
    }
    connection.write(Resp.words(checkRole ? "ROLE" : "PING"));
    connection.flush();

    if (auth != null && connection.read() instanceof JedisDataException error) {
      throw Failures.ofAuth(connection, error);
    }
    if (login.database() != 0 && connection.read() instanceof JedisDataException error) {
      throw Failures.ofHandshake(connection, error);
    }
    Object reply = connection.read();
    if (reply instanceof JedisDataException error) {
      if (!Failures.isDenial(error)) {
        throw Failures.ofHandshake(connection, error);
      }
    } else if (checkRole && !Resp.text(Resp.list(reply).get(0)).equals("master")) {
      throw new StoreException(Kind.NOT_RUN, connection + " is not a primary now", null);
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
    } catch (Exception | Error e) {
      // Its message is the application's, and could hold anything.
      String message = "The @ForLocks credentials provider threw " + e.getClass().getName();
      throw new StoreException(Kind.NOT_RUN, message, null);
    }
  }
}
