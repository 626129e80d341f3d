/**
 * Runs the real engine, with several managers, on one thread with a seeded clock and network. Start
 * at {@link io.holdfast.simulation.Simulation}.
 *
 * <p>A seed gives the same run on every JVM. So all chance comes from {@link
 * io.holdfast.simulation.Dice}, and nothing may depend on the wall clock, on an identity hash or on
 * the order of {@code Set.of} and {@code Map.of}. Times are nanoseconds since the start of the run,
 * unless they are said to be on a node's own clock. This package runs without JUnit and AssertJ.
 *
 * <h2>What a run does</h2>
 *
 * <p>Two or three managers use the in-memory store, and one run in five is on Redlock.
 *
 * <ul>
 *   <li><b>Callers</b> take every kind of lock, with renewed, fixed and extended leases, minimum
 *       holds and mixed permit counts. They block or use futures, re-enter, downgrade, cancel, and
 *       are interrupted. They also share reservations between nodes, and stand for leader.
 *   <li><b>Faults</b> are a random subset of the 20 in {@link io.holdfast.simulation.Fault}. Clock
 *       drift stays within the safety margin. About one run in six has no faults, and stricter
 *       checks.
 *   <li><b>Checks</b> follow every step: the promises in docs/guarantees.md, that every call ends
 *       in time, and that nothing stays held that nobody wants. No confirmed lease or reservation
 *       may be cut short, a leader must keep its lock while its task runs, and somebody must lead
 *       again after the faults. Two holders are excused only if the store has forgotten one, or the
 *       lock was forced open.
 *   <li><b>Deadlocks</b> arise in every fifth seed, which {@code --nesting} selects. Threads nest
 *       locks in any order, and many waits end while they are first being read. The simulation
 *       works out for itself who waits for whom. Each warning, {@code LockDeadlockException} and
 *       listing must name a circle that existed. Each circle that lasts 3 s without a fault must be
 *       logged once, or have the right wait refused.
 * </ul>
 *
 * <h2>What it leaves out</h2>
 *
 * <p>Sockets, Sentinel, Cluster, CDI, transactions, observers, races between real threads, dead
 * threads, jumps of Redis's clock, two live primaries, and multi-locks across managers. It allows
 * for the two known flaws that {@code io.holdfast.internal.store.majority} describes.
 *
 * <h2>Evidence that it can fail</h2>
 *
 * <p>47 bugs were planted in the engine and the in-memory store, one at a time. They included a
 * lease counted from the answer, a missing tombstone, a Redlock majority one vote short, a late
 * acquire that undoes an extension, and a leader released while its task ran. Each was caught
 * within 500 seeds. Of 17 more in deadlock detection, 16 were caught within 1,100 runs with {@code
 * --nesting}. The other, which did not ask Redis to confirm holds, passed 2,000 runs; a unit test
 * covers it.
 */
package io.holdfast.simulation;
