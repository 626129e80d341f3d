package io.holdfast.internal.redis.transport;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.internal.concurrent.Log;
import io.holdfast.internal.config.Endpoint;
import io.holdfast.internal.config.Sentinel;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.transport.Handshake.Peer;
import io.holdfast.internal.store.StoreException;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;

/**
 * Opens connections to one kind of server: TCP, TLS, and then the {@link Handshake}.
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
  private final @Nullable TokenShare tokens;
  private final Handshake handshake;
  private final AtomicBoolean configChecked = new AtomicBoolean();

  /**
   * For the servers that keep the locks. The endpoint gives everything but their addresses.
   *
   * @throws IllegalArgumentException if a TLS file cannot be opened
   */
  public Dialer(
      Settings settings,
      Endpoint login,
      @Nullable JedisClientConfig config,
      @Nullable TokenShare tokens) {
    this(settings, login, config != null ? config : DEFAULTS, tokens, false);
    if (settings.tls().hasFiles()) {
      try {
        TlsFiles.load(settings.tls());
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            settings.withOwnKeys(String.valueOf(e.getMessage())), e.getCause());
      }
    }
  }

  private Dialer(
      Settings settings,
      Endpoint login,
      JedisClientConfig config,
      @Nullable TokenShare tokens,
      boolean toSentinels) {
    this.settings = settings;
    this.login = login;
    this.config = config;
    this.toSentinels = toSentinels;
    this.tokens = tokens;
    Peer redis = settings.sentinel() == null ? Peer.REDIS : Peer.SENTINELS_PRIMARY;
    handshake =
        toSentinels
            ? new Handshake(Peer.SENTINEL, login, null, null)
            : new Handshake(redis, login, runsApplicationCode() ? config : null, tokens);
  }

  /** The same TLS settings, with the sentinels' own credentials. */
  public Dialer forSentinels(Sentinel own) {
    Endpoint theirs = new Endpoint(login.host(), 0, login.tls(), 0, own.user(), own.password());
    return new Dialer(settings, theirs, config, null, true);
  }

  @SuppressWarnings("ReferenceEquality") // The application's equals is its code too.
  boolean runsApplicationCode() {
    return config != DEFAULTS;
  }

  /** The {@code AUTH} command for the newest token of an {@code AuthXManager}, if there is one. */
  byte @Nullable [][] accessToken() {
    return tokens == null ? null : tokens.latest();
  }

  public void close() {
    if (tokens != null) {
      tokens.close();
    }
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
      advise(connection, node, isInUrl(node.address) ? Advice.CHECK_URL : Advice.ANNOUNCED);
      List<Target> targets = address.candidates(connection);
      Supplier<@Nullable Throwable> login = () -> logIn(connection, node, targets);
      failure =
          runsApplicationCode() ? await(login, node.logins, connection, whileWaiting) : login.get();
    } catch (InterruptedException | RuntimeException | Error e) {
      failure = e;
    }
    if (failure == null) {
      connection.advise("");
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
      return withOwnKeys(known);
    }
    return aborted
        ? Failures.ofHandshakeTimeout(connection)
        : withOwnKeys(Failures.ofConnecting(connection, failure, connection.advice()));
  }

  private StoreException withOwnKeys(StoreException failure) {
    String message = settings.withOwnKeys(String.valueOf(failure.getMessage()));
    return message.equals(failure.getMessage())
        ? failure
        : new StoreException(failure.kind(), message, failure.getCause());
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
  private @Nullable Throwable logIn(RedisConnection connection, Node node, List<Target> targets) {
    try {
      Socket socket = connect(connection, node.location, targets);
      connection.waitFor("the TLS set-up");
      TlsLayer tls = new TlsLayer(settings.tls(), config);
      warnOfIgnored(tls, node);
      String ifSilent = Advice.MAY_NEED_TLS;
      if (login.tls() || tls.isWantedByConfig()) {
        advise(connection, node, Advice.MAY_BE_PLAIN);
        socket = tls.secure(connection, socket, requireNonNull(connection.target()));
        ifSilent = Advice.CLIENT_CERTIFICATE;
      }
      connection.waitForServer();
      advise(
          connection, node, Advice.add(ifSilent, login.database() == 0 ? "" : Advice.NO_DATABASES));
      handshake.run(connection, socket);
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

  private boolean isInUrl(HostAndPort address) {
    for (Endpoint each : settings.endpoints()) {
      if (each.host().equals(address.getHost()) && each.port() == address.getPort()) {
        return true;
      }
    }
    return false;
  }

  /** Once a login has worked, a failure is an outage, and advice on the set-up would mislead. */
  private void advise(RedisConnection connection, Node node, String advice) {
    connection.advise(node.location.wasEverReached() ? "" : settings.withOwnKeys(advice));
  }

  /** Not at start-up, because even the config's getters are the application's code. */
  private void warnOfIgnored(TlsLayer tls, Node node) {
    if (!runsApplicationCode() || toSentinels || configChecked.getAndSet(true)) {
      return;
    }
    Log log = node.threads().log(Dialer.class);
    if (tls.ignoresFiles()) {
      log.log(
          Level.WARNING,
          "Ignoring the files in "
              + settings.key("tls")
              + ", because the @ForLocks bean has SslOptions or an"
              + " SSLSocketFactory; remove one of the two");
    }
    if (config.getDatabase() != 0 && config.getDatabase() != login.database()) {
      log.log(
          Level.WARNING,
          "Ignoring the database of the @ForLocks bean; locks are kept in database %d, as %s says"
              .formatted(login.database(), settings.key("url")));
    }
  }
}
