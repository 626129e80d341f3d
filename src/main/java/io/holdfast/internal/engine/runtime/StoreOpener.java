package io.holdfast.internal.engine.runtime;

import io.holdfast.internal.concurrent.Timers;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.Store;

/** Opens the store that the settings name, without waiting for it to answer. */
@FunctionalInterface
public interface StoreOpener {
  Store open(String client, Listener listener, Timers timers);
}
