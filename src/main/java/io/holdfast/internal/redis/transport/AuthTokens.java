package io.holdfast.internal.redis.transport;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.authentication.core.Token;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisCredentials;
import redis.clients.jedis.authentication.AuthXManager;

/**
 * Runs the application's {@link AuthXManager} as a Jedis pool does: starts it for the first
 * connection, hears of each new access token, and stops it at the end. Needs Jedis 6.
 *
 * <p>All of a lock manager's servers share one of these, because Jedis fails a token if a hook is
 * added while it calls the others.
 */
public final class AuthTokens {
  private final Consumer<Token> hook = this::renewed;
  private volatile byte @Nullable [][] latest;
  private volatile @Nullable RuntimeException startFailure;

  // Guarded by this.
  private @Nullable AuthXManager manager;
  private boolean closed;

  private AuthTokens() {}

  /** Null where there can be no {@code AuthXManager}. */
  public static @Nullable AuthTokens ifPossible(@Nullable JedisClientConfig config) {
    return config != null && JedisVersion.isAtLeast6() ? new AuthTokens() : null;
  }

  /** The config's manager once it has a token, or null if the config has none. May block. */
  @Nullable Supplier<RedisCredentials> start(JedisClientConfig config) {
    AuthXManager given = config.getAuthXManager();
    if (given == null) {
      return null;
    }
    AuthXManager running = adopt(given);
    RuntimeException earlier = startFailure;
    if (latest != null) {
      return running;
    } else if (earlier != null) {
      // Jedis never tries again, and would only log the same error for each connection.
      throw earlier;
    }
    try {
      running.start();
    } catch (RuntimeException e) {
      startFailure = e;
      throw e;
    } finally {
      stopIfClosed();
    }
    return running;
  }

  /** The {@code AUTH} command for the newest token. Each token has an array of its own. */
  byte @Nullable [][] latest() {
    return latest;
  }

  synchronized void close() {
    closed = true;
    stopIfClosed();
  }

  private synchronized AuthXManager adopt(AuthXManager given) {
    if (manager == null) {
      manager = given;
      given.addPostAuthenticationHook(hook);
    }
    return manager;
  }

  private synchronized void stopIfClosed() {
    if (closed && manager != null) {
      manager.removePostAuthenticationHook(hook);
      try {
        manager.stop();
      } catch (RuntimeException notStartedYet) {
        // The thread that is starting it stops it afterwards.
      }
    }
  }

  private void renewed(Token token) {
    String user = token.getUser();
    latest =
        user == null
            ? Resp.words("AUTH", token.getValue())
            : Resp.words("AUTH", user, token.getValue());
  }
}
