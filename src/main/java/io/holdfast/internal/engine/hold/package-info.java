/**
 * What a caller owns: re-entry, handles, multi-locks and loss callbacks. Start at {@link Locking}.
 *
 * <p><b>Multi-locks.</b> {@link MultiAcquire} sends the requests for all members in one round trip,
 * and waits for them in order if one is busy.
 *
 * <p><b>Reservations.</b> A reservation is taken by an ordinary waiter that does not wait, and the
 * manager then forgets its lease. It is extended by {@code renew.lua} with no token, and cancelled
 * by {@code release.lua}. A second try to make one takes a new key, because the node that cancels
 * it could not know that its id needs a tombstone.
 *
 * <p><b>Leaders.</b> An {@link Election} is a loop around an asynchronous wait for a fair lock.
 * Stepping down ends the task's hold but not the lease, which is renewed until the task returns.
 */
@NullMarked
package io.holdfast.internal.engine.hold;

import org.jspecify.annotations.NullMarked;
