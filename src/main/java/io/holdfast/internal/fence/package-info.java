/** The SQL that records fencing tokens in an application's transaction. It needs only JDBC. */
@NullMarked
package io.holdfast.internal.fence;

import org.jspecify.annotations.NullMarked;
