/**
 * The decisions about one lock name, as a state machine: events and the time go in, effects come
 * out. Nothing here has a thread, clock, future, log or source of randomness of its own, or does
 * I/O. Start at {@link LockState}.
 *
 * <h2>Waiting</h2>
 *
 * <p>A release grants the lock to the first waiter in the Redis queue, in the same script, and
 * tells that waiter's manager on the manager's own channel. All of one manager's waiters for a name
 * share a session that lasts 4 s, so a crashed JVM delays the others by that long at most.
 *
 * <p>The {@link Heartbeat} that extends the session is the earliest waiter's own request, repeated.
 * Its answer also reveals a hand-off whose message was lost, and a holder that this manager
 * released long ago but a failover brought back. The manager then releases that holder again. The
 * answer names only the first and the last holder, so one between them stays until its lease ends.
 *
 * <p>A lease from a hand-off lasts no longer than the session until its first renewal, because the
 * waiter may be dead. The message echoes the time at which the manager sent its last request, and
 * the waiter counts its deadline from that. With a fixed lease, {@code holdAtLeast}, replica
 * acknowledgements or Redlock, the message is only a hint, and the waiter confirms the grant with a
 * round trip.
 *
 * <h2>Passing a lock within one manager</h2>
 *
 * <p>Within the cohort window, a thread that unlocks a plain lock passes its lease along the local
 * queue, with the next token of the lease's block. A running thread may then go ahead of a parked
 * one, which saves a wake-up. After the window the lock goes back through Redis, so that other
 * managers get a turn, and the longest local waiter is the next to ask. A lease also goes back if
 * no local caller has taken it by the time its renewal is due.
 *
 * <h2>Extensions</h2>
 *
 * <p>An extension is a renewal with a fixed term. It asks for the safety margin on top, so that the
 * holder can trust the whole time it asked for. Once an extension has been sent, the lease is
 * released when it lapses, because Redis may have run a request that it never confirmed.
 */
@NullMarked
package io.holdfast.internal.engine.state;

import org.jspecify.annotations.NullMarked;
