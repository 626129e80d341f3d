package io.holdfast.internal.redis.transport;

import io.holdfast.internal.config.Endpoint;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.DefaultRedisCredentials;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisCredentials;
import redis.clients.jedis.RedisCredentialsProvider;

/**
 * What Jedis logs in with on one connection. It sends {@code AUTH} and nothing else, since proxies
 * close the connection on {@code HELLO} and {@code CLIENT}. The application's credentials come
 * before those in the settings.
 */
final class Login implements JedisClientConfig, RedisCredentialsProvider {
  private final RedisConnection connection;
  private final @Nullable Supplier<RedisCredentials> provider;
  private final @Nullable Endpoint settings;
  private boolean provided;

  Login(
      RedisConnection connection,
      @Nullable Supplier<RedisCredentials> provider,
      @Nullable Endpoint settings) {
    this.connection = connection;
    this.provider = provider;
    this.settings = settings;
  }

  /** Runs a step of the application's provider, which may stall or throw anything. */
  static <T> T ask(RedisConnection connection, Supplier<T> step) {
    connection.waitFor("the @ForLocks credentials provider");
    try {
      T result = step.get();
      connection.waitForServer();
      return result;
    } catch (Exception | Error e) {
      // Its message is the application's, and could hold anything.
      String message = "The @ForLocks credentials provider threw " + e.getClass().getName();
      throw new StoreException(Kind.NOT_RUN, message, null);
    }
  }

  /** Whether the credentials that were sent came from the application's provider. */
  boolean wasProvided() {
    return provided;
  }

  @Override
  public boolean isAutoNegotiateProtocol() {
    return false;
  }

  @Override
  public ClientSetInfoConfig getClientSetInfoConfig() {
    return ClientSetInfoConfig.DISABLED;
  }

  @Override
  public Supplier<RedisCredentials> getCredentialsProvider() {
    return this;
  }

  @Override
  public void prepare() {
    if (provider instanceof RedisCredentialsProvider hooks) {
      run(hooks::prepare);
    }
  }

  @Override
  public @Nullable RedisCredentials get() {
    Supplier<RedisCredentials> source = provider;
    RedisCredentials own = source == null ? null : ask(connection, () -> read(source.get()));
    provided = own != null && own.getPassword() != null;
    return provided || settings == null
        ? own
        : new DefaultRedisCredentials(settings.user(), settings.password());
  }

  @Override
  public void cleanUp() {
    if (provider instanceof RedisCredentialsProvider hooks) {
      // Jedis calls this even after the provider has thrown. The connection must then still show
      // that it was waiting for the provider, or the failure would count against the server.
      String blamed = connection.waitingFor();
      run(hooks::cleanUp);
      if (blamed != null) {
        connection.waitFor(blamed);
      }
    }
  }

  private void run(Runnable hook) {
    ask(
        connection,
        () -> {
          hook.run();
          return hook;
        });
  }

  /** The getters are the application's code too. */
  private static RedisCredentials read(@Nullable RedisCredentials given) {
    return given == null
        ? new DefaultRedisCredentials(null, (char[]) null)
        : new DefaultRedisCredentials(given.getUser(), given.getPassword());
  }
}
