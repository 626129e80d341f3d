/** Holds, local queues, renewal, multi-locks and shutdown. Knows neither CDI nor Jedis. */
@NullMarked
package io.holdfast.internal.engine;

import org.jspecify.annotations.NullMarked;
