/** What every layer needs to quote users' text. */
@NullMarked
package io.holdfast.internal.text;

import org.jspecify.annotations.NullMarked;
