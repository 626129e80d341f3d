/** Redlock: a store made of several servers, of which a majority decides. */
@NullMarked
package io.holdfast.internal.store.majority;

import org.jspecify.annotations.NullMarked;
