/**
 * Timers and threads, on which the engine and the stores run.
 *
 * <p>Users' code never runs on the watchdog, so a callback that blocks cannot stop renewal.
 * Callbacks that compute still compete with it for processors. Futures complete late while their
 * callbacks queue for a processor, or while the process can start no more threads.
 */
@NullMarked
package io.holdfast.internal.concurrent;

import org.jspecify.annotations.NullMarked;
