package io.holdfast.internal.engine.state;

import java.util.function.BooleanSupplier;
import java.util.function.LongUnaryOperator;

/**
 * What a {@link LockState} is told about its manager.
 *
 * @param node the manager's name, shown to operators
 * @param idPrefix what all ids of this manager start with
 * @param mixedCounts whether a semaphore may be held with several counts at once
 * @param random gives a number from zero up to its argument, exclusive
 * @param getsMessages whether the store announces hand-offs at present; if not, waiters poll
 */
public record Environment(
    Timing timing,
    String node,
    String idPrefix,
    boolean mixedCounts,
    LongUnaryOperator random,
    BooleanSupplier getsMessages) {}
