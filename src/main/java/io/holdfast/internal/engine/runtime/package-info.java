/**
 * The only part of the engine with timers and calls to the store. It feeds events to each lock
 * name's state machine and carries out the effects. Start at {@link Engine}.
 *
 * <p>A state machine asks for an effect through {@code Effects}. The {@link LockRunner}'s method of
 * the same name carries it out once the step is over, outside the name's monitor.
 *
 * <p>A blocking call normally does its own I/O. If the answer arrives on another thread, that
 * thread applies it, and the caller stays parked until the result is posted to it.
 *
 * <h2>Under load</h2>
 *
 * <p>For each server, a manager has at most 1,024 each of acquires, renewals, extensions, unlocks
 * and clean-ups in flight. Further requests wait in a {@link SendQueue}, where no timeout runs and
 * no lease is used up. This is never logged as an outage. A wait that ends meanwhile fails as busy
 * if Redis last said that the lock was taken. If Redis could not be asked in time, it fails as
 * unavailable, with a message that the JVM is overloaded. One "busy" answer also ends every wait
 * with the same limit that was over before the request was sent, so each of those needs no round
 * trip of its own.
 *
 * <p>Heartbeats have a queue of their own and go out in batches, in which one script checks up to
 * 100 locks. On a Cluster a batch holds only locks of one hash slot, and with Redisson interop each
 * lock takes its own script. Renewals of long leases share a script too, except on a Cluster.
 *
 * <h2>Observers that block</h2>
 *
 * <p>A meter, span exporter or log handler that blocks stops no renewal, hand-off or loss report.
 * It does hold up a call that records its own wait, and it delays an asynchronous grant or release
 * by 100 ms.
 */
@NullMarked
package io.holdfast.internal.engine.runtime;

import org.jspecify.annotations.NullMarked;
