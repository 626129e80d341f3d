/** Everything but the API. Nothing here is promised to stay. */
@NullMarked
package io.holdfast.internal;

import org.jspecify.annotations.NullMarked;
