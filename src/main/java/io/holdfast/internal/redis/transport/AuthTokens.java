package io.holdfast.internal.redis.transport;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.authentication.core.Token;
import redis.clients.jedis.RedisCredentials;
import redis.clients.jedis.authentication.AuthXManager;

/**
 * Runs the application's {@link AuthXManager} as a Jedis pool does: starts it for the first
 * connection, hears of each new access token, and stops it at the end. Needs Jedis 6.
 *
 * <p>All servers of all lock managers with that {@code AuthXManager} use one of these, through a
 * {@link TokenShare}, because Jedis fails a token if a hook is added while it calls the others.
 */
final class AuthTokens {
  private final AuthXManager manager;
  private final Consumer<Token> hook = this::renewed;
  private volatile byte @Nullable [][] latest;
  private volatile @Nullable RuntimeException startFailure;

  // Guarded by this.
  private boolean closed;

  private AuthTokens(AuthXManager manager) {
    this.manager = manager;
  }

  static AuthTokens listeningTo(AuthXManager manager) {
    AuthTokens tokens = new AuthTokens(manager);
    manager.addPostAuthenticationHook(tokens.hook);
    return tokens;
  }

  /** Returns the manager once it has a token. May block. */
  Supplier<RedisCredentials> start() {
    RuntimeException earlier = startFailure;
    if (latest != null) {
      return manager;
    } else if (earlier != null) {
      // Jedis never tries again, and would only log the same error for each connection.
      throw earlier;
    }
    try {
      manager.start();
    } catch (RuntimeException e) {
      startFailure = e;
      throw e;
    } finally {
      stopIfClosed();
    }
    return manager;
  }

  /** The {@code AUTH} command for the newest token. Each token has an array of its own. */
  byte @Nullable [][] latest() {
    return latest;
  }

  synchronized void close() {
    closed = true;
    stopIfClosed();
  }

  private synchronized void stopIfClosed() {
    if (closed) {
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
