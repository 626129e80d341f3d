/** What the engine needs from a place that keeps locks, and the stores that need no network. */
@NullMarked
package io.holdfast.internal.store;

import org.jspecify.annotations.NullMarked;
