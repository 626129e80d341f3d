/** The command line. It is in the jar with the classifier {@code cli}, and not in the library's. */
@NullMarked
package io.holdfast.internal.cli;

import org.jspecify.annotations.NullMarked;
