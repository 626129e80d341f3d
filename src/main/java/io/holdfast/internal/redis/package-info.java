/**
 * The store on Redis.
 *
 * <p>{@code RedisStore} turns an operation into a call of one of the {@code scripts}, wrapped by
 * {@code interop} if the lock is shared with Redisson. The {@code topology} picks the server, and
 * the {@code transport} sends the call there. Each package uses only those after it in the order:
 * this one, {@code interop}, {@code scripts}, {@code topology}, {@code transport}.
 */
@NullMarked
package io.holdfast.internal.redis;

import org.jspecify.annotations.NullMarked;
