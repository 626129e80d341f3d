/**
 * The store on Redis.
 *
 * <p>{@code RedisStore} turns an operation into a call of one of the {@code scripts}, wrapped by
 * {@code interop} if the lock is shared with Redisson. The {@code topology} picks the server, and
 * the {@code transport} sends the call there. Each package uses only those after it in the order:
 * this one, {@code interop}, {@code scripts}, {@code topology}, {@code transport}.
 *
 * <h2>Tokens</h2>
 *
 * <p>A grant gets the block of tokens from {@code max(counter + 1, now - 999)} to {@code now},
 * where {@code now} is Redis's time in microseconds, and the last token becomes the counter. With
 * no counter it gets {@code now} alone. Tokens therefore keep rising if either the counter or the
 * clock is sound, and never run ahead of a sound clock. Where {@code TIME} is denied, {@code now}
 * is the start of the millisecond, or its end if there is no counter. {@code tokens.lua} has the
 * code.
 *
 * <h2>Crowded locks</h2>
 *
 * <p>Redis serves nobody else while a script runs. So one script clears or grants at most 100
 * holders, drops at most 400 dead waiters, and reads at most 500 records. It says if work is left,
 * and {@link Steps} then sends another. An acquire that does not wait fails as unavailable if its
 * scripts together outlast {@code holdfast.timeout}. For reading a lock and forcing it open, the
 * timeout applies to each script.
 *
 * <p>A lock with more than 32 holders has an index of their deadlines. The scripts of release 0.1.0
 * do not keep that index. When they write the field {@code state} they drop a mark that follows it,
 * and the missing mark tells the present scripts to check the holders again, a batch at a time.
 *
 * <h2>On a Cluster</h2>
 *
 * <p>A script touches one hash slot. The token counter is a second key, which Redis refuses while
 * the slot is half moved. So a renewal declares the lock's key alone. A release falls back to doing
 * the same, and leaves the hand-off to the waiters' next heartbeat.
 */
@NullMarked
package io.holdfast.internal.redis;

import org.jspecify.annotations.NullMarked;
