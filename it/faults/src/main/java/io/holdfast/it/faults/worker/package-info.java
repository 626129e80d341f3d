/** The client JVM, which does read-modify-write under every kind of lock. */
@NullMarked
package io.holdfast.it.faults.worker;

import org.jspecify.annotations.NullMarked;
