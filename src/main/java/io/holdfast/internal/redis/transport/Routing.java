package io.holdfast.internal.redis.transport;

import redis.clients.jedis.exceptions.JedisDataException;

/** What a {@link Node} needs from the router that owns it. Times are in nanoseconds. */
public interface Routing {
  /** A renewal waits this many nanoseconds for its reply however short its lease is. */
  long SHORTEST_RENEWAL_LIMIT = 100_000_000;

  IoThreads threads();

  /** How long a call may take. */
  long timeout();

  /** How long a renewal waits for its reply: short enough to try again within the lease. */
  long renewalLimit();

  /** Takes back a call that has not run, and finds it a node again. */
  void reroute(Call<?> call);

  /** Redirects or fails a call that got an error reply. */
  void rejected(Node node, Call<?> call, JedisDataException error);

  /** Something suggests that this node has failed or changed its role. */
  void suspect(Node node);
}
