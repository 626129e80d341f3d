package io.holdfast.internal.observe;

import java.util.Locale;

/** How a wait ended. */
enum Outcome {
  GRANTED,
  BUSY,
  UNAVAILABLE,
  ABANDONED;

  final String tag = name().toLowerCase(Locale.ROOT);
}
