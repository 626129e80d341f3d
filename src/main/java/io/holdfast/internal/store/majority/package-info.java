/**
 * Redlock: a store made of several servers, of which a majority decides.
 *
 * <p>A hold's token is one above the highest that any server has given its id, in any try. It is
 * written back to a majority before the caller gets it; {@link QuorumAcquire} says why.
 *
 * <p>There are two known flaws, each limited to a minority of the servers. The simulation allows
 * for both.
 *
 * <ul>
 *   <li>A server can keep a fixed lease for 4 s after it has run out. Such a lease is not released,
 *       so a server that had only queued the id may still hand the lock to it.
 *   <li>A server that left an acquire unanswered refuses a late copy of it for the request's own
 *       renewed lease, and at least for a timeout plus 4 s. That can be less than {@code
 *       holdfast.lease}, for which a single Redis refuses it.
 * </ul>
 */
@NullMarked
package io.holdfast.internal.store.majority;

import org.jspecify.annotations.NullMarked;
