/** An application whose only use of Holdfast is {@code @Locked}, so no injection can fail. */
@NullMarked
package com.example.jobs;

import org.jspecify.annotations.NullMarked;
