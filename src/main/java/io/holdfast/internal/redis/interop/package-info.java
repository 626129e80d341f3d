/** Shares locks with Redisson, while an application moves from one library to the other. */
@NullMarked
package io.holdfast.internal.redis.interop;

import org.jspecify.annotations.NullMarked;
