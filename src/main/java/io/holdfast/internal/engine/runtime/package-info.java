/**
 * The only part of the engine with timers and calls to the store. It feeds events to each lock
 * name's state machine and carries out the effects. Start at {@link Engine}.
 */
@NullMarked
package io.holdfast.internal.engine.runtime;

import org.jspecify.annotations.NullMarked;
