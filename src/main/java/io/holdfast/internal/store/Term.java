package io.holdfast.internal.store;

/**
 * The terms of a lease: how long it lasts, counted from when the store sees the request.
 *
 * @param fixed whether the lease is not renewed
 * @param atLeastMillis how long the lock stays taken even if released; zero changes nothing
 */
public record Term(long leaseMillis, boolean fixed, long atLeastMillis) {}
