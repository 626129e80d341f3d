/**
 * The Lua scripts as Java sees them: their text, keys, arguments and replies. Sends nothing.
 *
 * <p>When a script is loaded, each line {@code --include x.lua} is replaced by that file.
 *
 * <p>{@code pass.lua}, {@code join.lua}, {@code share.lua} and {@code unshare.lua} are shortcuts
 * for the busiest cases: a hand-off, joining the queue, one more reader, and one reader fewer.
 * {@code ProtocolTest} checks that they and the general steps give the same results as the
 * in-memory store.
 *
 * <p>A script sets the lock's TTL after its other writes. Setting a short TTL can delete the key at
 * once, and a later write would then create a key that never expires.
 */
@NullMarked
package io.holdfast.internal.redis.scripts;

import org.jspecify.annotations.NullMarked;
