/** What a run recorded, and the checker that judges it from that record alone. */
@NullMarked
package io.holdfast.it.faults.history;

import org.jspecify.annotations.NullMarked;
