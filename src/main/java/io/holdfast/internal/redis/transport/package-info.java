/**
 * Connections to one Redis server: logging in, TLS, batching and deadlines.
 *
 * <p>A {@code Node} puts each {@code Call} on one of its {@code Pipeline}s, which sends it in a
 * batch with others over a {@code RedisConnection}. That is a Jedis {@code Connection}, of which
 * only what is public in every version from 5.2 on is used. Jedis's clients and pools are left out
 * because they resend, reconnect and block without a deadline.
 */
@NullMarked
package io.holdfast.internal.redis.transport;

import org.jspecify.annotations.NullMarked;
