/** Timers and threads, on which the engine and the stores run. */
@NullMarked
package io.holdfast.internal.concurrent;

import org.jspecify.annotations.NullMarked;
