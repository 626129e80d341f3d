/** Fencing on real databases, through the public API. */
@NullMarked
package io.holdfast.it.fencing;

import org.jspecify.annotations.NullMarked;
