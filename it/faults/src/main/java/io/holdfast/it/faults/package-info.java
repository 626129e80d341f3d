/** Runs workers against Redis under a seeded schedule of faults, and records what they see. */
@NullMarked
package io.holdfast.it.faults;

import org.jspecify.annotations.NullMarked;
