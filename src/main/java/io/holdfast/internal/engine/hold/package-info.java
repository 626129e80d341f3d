/**
 * What a caller owns: re-entry, handles, multi-locks and loss callbacks. Start at {@link Locking}.
 */
@NullMarked
package io.holdfast.internal.engine.hold;

import org.jspecify.annotations.NullMarked;
