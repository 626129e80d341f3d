/**
 * Runs the real engine, with several managers, on one thread with a seeded clock and network. Start
 * at {@link io.holdfast.simulation.Simulation}.
 *
 * <p>A seed gives the same run on every JVM. So all chance comes from {@link
 * io.holdfast.simulation.Dice}, and nothing may depend on the wall clock, on an identity hash or on
 * the order of {@code Set.of} and {@code Map.of}. Times are nanoseconds since the start of the run,
 * unless they are said to be on a node's own clock. This package runs without JUnit and AssertJ.
 */
package io.holdfast.simulation;
