/**
 * The checks of the command {@code doctor}: what puts locks at risk on a Redis, and how to mend it.
 */
@NullMarked
package io.holdfast.internal.cli.doctor;

import org.jspecify.annotations.NullMarked;
