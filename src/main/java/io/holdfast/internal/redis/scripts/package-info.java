/** The Lua scripts as Java sees them: their text, keys, arguments and replies. Sends nothing. */
@NullMarked
package io.holdfast.internal.redis.scripts;

import org.jspecify.annotations.NullMarked;
