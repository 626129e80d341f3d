/**
 * Finds the server for a call, and follows failovers and redirects: standalone, Sentinel or
 * Cluster.
 */
@NullMarked
package io.holdfast.internal.redis.topology;

import org.jspecify.annotations.NullMarked;
