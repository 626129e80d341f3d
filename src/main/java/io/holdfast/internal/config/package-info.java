/** Turns the text of the {@code holdfast.*} settings into one checked, immutable value. */
@NullMarked
package io.holdfast.internal.config;

import org.jspecify.annotations.NullMarked;
