/** The two extensions, the beans they add, and the manager's life in a container. */
@NullMarked
package io.holdfast.internal.cdi;

import org.jspecify.annotations.NullMarked;
