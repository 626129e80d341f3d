package io.holdfast.internal.store;

/**
 * One place in a lock's queue.
 *
 * @param limit as in {@link Request}
 * @param lapsesInMillis how long the place is kept if its client sends no further heartbeat
 */
public record QueuedWaiter(String id, Owner owner, int limit, long lapsesInMillis) {}
