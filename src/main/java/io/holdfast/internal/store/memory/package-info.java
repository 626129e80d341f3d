/** The store behind {@code memory:}, which keeps the protocol of the Lua scripts in plain Java. */
@NullMarked
package io.holdfast.internal.store.memory;

import org.jspecify.annotations.NullMarked;
