/** The Redis processes of each topology, and what can befall them. */
@NullMarked
package io.holdfast.it.faults.servers;

import org.jspecify.annotations.NullMarked;
