/**
 * The decisions about one lock name, as a state machine: events and the time go in, effects come
 * out. Nothing here has a thread, clock, future, log or source of randomness of its own, or does
 * I/O. Start at {@link LockState}.
 */
@NullMarked
package io.holdfast.internal.engine.state;

import org.jspecify.annotations.NullMarked;
