package io.holdfast.internal.store;

/** A reservation as the store has it after an extension. */
public record Extended(long token, long remainingMillis) {}
