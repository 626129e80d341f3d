/**
 * Metrics, traces and the readiness check. Each optional API is named by classes that are loaded
 * only where it is present.
 */
@NullMarked
package io.holdfast.internal.observe;

import org.jspecify.annotations.NullMarked;
