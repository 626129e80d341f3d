package io.holdfast.internal.store;

/**
 * The end of an id's hold or wait.
 *
 * @param unused no caller ever had the hold, so {@link Term#atLeastMillis} does not apply
 * @param tombstoneMillis if positive, an acquire of this id may still be on its way: refuse it this
 *     long
 */
public record Release(String name, String id, boolean unused, long tombstoneMillis) {}
