/**
 * Distributed locks on Redis. Start with {@link io.holdfast.Locked} in a CDI application, or with
 * {@link io.holdfast.LockManager} anywhere.
 *
 * <p>Holders exclude each other, and tokens rise, while Redis keeps the writes it acknowledged, its
 * clock does not jump, and nobody forces a lock open. No lock can stop a holder that was paused
 * past its lease: only a {@linkplain io.holdfast.Hold#token() token} checked by the protected
 * resource does that.
 *
 * <p>The interfaces here are for applications to call and to mock, and may gain methods, so use a
 * mocking library instead of implementing them. Every other package is internal.
 */
@NullMarked
package io.holdfast;

import org.jspecify.annotations.NullMarked;
