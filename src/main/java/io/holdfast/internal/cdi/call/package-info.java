/** Runs one call under its lock: at once or asynchronously, in a transaction or outside one. */
@NullMarked
package io.holdfast.internal.cdi.call;

import org.jspecify.annotations.NullMarked;
