/**
 * Finds threads that wait for each other's locks in a circle. Start at {@link DeadlockDetector}.
 *
 * <h2>Reports</h2>
 *
 * <p>A thread that has been blocked for a second wakes once, and tells its manager's detector. In
 * rounds, the detector stores a {@link Report} and reads those of all managers. A report lists the
 * names for which the manager's lock-holding threads wait. To stay small, it describes a thread's
 * whole wait only once some report wants a lock that the thread holds, or wants to read a lock for
 * which the thread is queued as a writer.
 *
 * <h2>Ruling out false circles</h2>
 *
 * <p>Reports are made at different times, so together they can show a circle that never existed.
 * Each wait therefore carries two readings of Redis's clock: one taken after the wait was first
 * seen, and one taken before it was last seen. If every first reading in a circle is no later than
 * every last one, all its waits existed at the same moment. The circle counts if {@code
 * inspect.lua} and {@code queue.lua} then confirm its holds and its places in the queues. Under
 * Redlock a missing place is accepted, because a waiter there often starts over under a new id.
 *
 * <p>A queued writer that is in no report is taken from the lock's queue. It counts as last seen at
 * its latest heartbeat, and at least a second ago, so that its manager has had time to report it.
 *
 * <h2>Who acts</h2>
 *
 * <p>All managers choose the same wait from the same reports. Only that wait's manager logs the
 * deadlock, and refuses the wait if it is set to.
 */
@NullMarked
package io.holdfast.internal.engine.deadlock;

import org.jspecify.annotations.NullMarked;
