package io.holdfast.internal.store;

/**
 * One place in a lock's queue.
 *
 * @param limit as in {@link Request}
 */
public record QueuedWaiter(String id, Owner owner, int limit) {}
