/**
 * Connections to one Redis server: logging in, TLS, batching and deadlines.
 *
 * <p>A {@code Node} puts each {@code Call} on one of its {@code Pipeline}s, which sends it in a
 * batch with others over a {@code RedisConnection}. That is a Jedis {@code Connection}, of which
 * only what is public in every version from 5.2 on is used. Jedis's clients and pools are left out
 * because they resend, reconnect and block without a deadline.
 *
 * <h2>Which connections there are</h2>
 *
 * <p>Each server gets one pipelined connection for commands, which keeps them in order, and one for
 * renewals. With {@code replica-acks}, grants have a third. Renewed leases that are much shorter
 * than {@code holdfast.lease} get further connections, which give up on a silent server sooner. A
 * listing has its own connection while it runs, and a manager has one subscriber.
 *
 * <p>A platform thread that finds a connection idle does its own I/O, and one that finds little in
 * flight writes its own call. Otherwise, and always for virtual threads, the connection's thread
 * sends the calls in batches.
 *
 * <h2>Rules for using Jedis</h2>
 *
 * <p>Use nothing that Jedis marks as experimental. {@code SslOptions} and {@code AuthXManager} may
 * be used only behind the check for Jedis 6.
 *
 * <p>Holdfast gives Jedis a socket that is already connected, with TLS, because Jedis's own factory
 * looks the host up for each connection and cannot be stopped midway. {@code ServerAddress} picks
 * the one address that all connections dial, and {@code JedisSocket} keeps Jedis from reconnecting.
 */
@NullMarked
package io.holdfast.internal.redis.transport;

import org.jspecify.annotations.NullMarked;
