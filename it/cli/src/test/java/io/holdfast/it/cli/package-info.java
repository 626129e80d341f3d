/** Tests of the command line, which run its jar as an operator would. */
@NullMarked
package io.holdfast.it.cli;

import org.jspecify.annotations.NullMarked;
