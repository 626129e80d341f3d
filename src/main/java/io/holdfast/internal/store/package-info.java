/** What the engine needs from a place that keeps locks. */
@NullMarked
package io.holdfast.internal.store;

import org.jspecify.annotations.NullMarked;
