package io.holdfast.internal.store;

/** Who has a hold, as shown to operators. */
public record Owner(String node, String thread) {}
