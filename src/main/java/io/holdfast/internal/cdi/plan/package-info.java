/** Finds each {@code @Locked} method at deployment, checks it, and works out how it will lock. */
@NullMarked
package io.holdfast.internal.cdi.plan;

import org.jspecify.annotations.NullMarked;
