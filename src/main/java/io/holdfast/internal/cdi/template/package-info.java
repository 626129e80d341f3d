/** Lock names made from a method's arguments and from configuration. */
@NullMarked
package io.holdfast.internal.cdi.template;

import org.jspecify.annotations.NullMarked;
