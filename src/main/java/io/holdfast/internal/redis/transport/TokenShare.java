package io.holdfast.internal.redis.transport;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisCredentials;
import redis.clients.jedis.authentication.AuthXManager;

/**
 * One lock manager's share in the {@link AuthTokens} of its config's {@link AuthXManager}. Those
 * run until the last share is closed, because Jedis cannot start an {@code AuthXManager} again.
 *
 * <p>A config is the application's code, and is not asked before the first login. Until then its
 * lock manager may turn out to need any of the running tokens, so none of them is stopped.
 */
public final class TokenShare {
  // Both are guarded by OPEN, and are empty once every lock manager is closed.
  private static final Set<TokenShare> OPEN = new HashSet<>();
  private static final IdentityHashMap<AuthXManager, AuthTokens> RUNNING = new IdentityHashMap<>();

  // Written under OPEN.
  private volatile @Nullable AuthTokens tokens;
  private volatile boolean configAsked;

  private TokenShare() {}

  /** Null where there can be no {@code AuthXManager}. Any other result must be closed. */
  public static @Nullable TokenShare ifPossible(@Nullable JedisClientConfig config) {
    if (config == null || !JedisVersion.isAtLeast6()) {
      return null;
    }
    TokenShare share = new TokenShare();
    synchronized (OPEN) {
      OPEN.add(share);
    }
    return share;
  }

  /** The config's manager once it has a token, or null if the config has none. May block. */
  @Nullable Supplier<RedisCredentials> start(JedisClientConfig config) {
    AuthXManager given = config.getAuthXManager();
    synchronized (OPEN) {
      if (given != null && tokens == null) {
        if (!OPEN.contains(this)) {
          throw new IllegalStateException("The lock manager is closed");
        }
        tokens = RUNNING.computeIfAbsent(given, AuthTokens::listeningTo);
      }
      configAsked = true;
    }
    stopUnused();
    AuthTokens shared = tokens;
    return given == null || shared == null ? null : shared.start();
  }

  /** The {@code AUTH} command for the newest token. Each token has an array of its own. */
  byte @Nullable [][] latest() {
    AuthTokens shared = tokens;
    return shared == null ? null : shared.latest();
  }

  /** May be repeated, as it is by each server of Redlock. */
  public void close() {
    synchronized (OPEN) {
      OPEN.remove(this);
    }
    stopUnused();
  }

  private static void stopUnused() {
    List<AuthTokens> unused = new ArrayList<>();
    synchronized (OPEN) {
      for (Iterator<AuthTokens> all = RUNNING.values().iterator(); all.hasNext(); ) {
        AuthTokens running = all.next();
        if (OPEN.stream().allMatch(share -> share.configAsked && !running.equals(share.tokens))) {
          unused.add(running);
          all.remove();
        }
      }
    }
    unused.forEach(AuthTokens::close);
  }
}
