/**
 * The store on Redis.
 *
 * <p>{@code RedisStore} turns an operation into a {@code Call} of a script. The topology's {@code
 * Router} picks a {@code Node} and follows redirects. One of the node's {@code Lane}s pipelines the
 * call with others over a {@code Wire}, which speaks through Jedis's protocol classes. Jedis's
 * clients and pools are left out because they resend, reconnect and block without a deadline.
 */
@NullMarked
package io.holdfast.internal.redis;

import org.jspecify.annotations.NullMarked;
