/**
 * Finds threads that wait for each other's locks in a circle. Start at {@link DeadlockDetector}.
 */
@NullMarked
package io.holdfast.internal.engine.deadlock;

import org.jspecify.annotations.NullMarked;
