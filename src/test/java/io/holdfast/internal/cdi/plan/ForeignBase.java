package io.holdfast.internal.cdi.plan;

import io.holdfast.Locked;

/** A superclass for a bean in another package, from where its method cannot be overridden. */
public class ForeignBase {
  @Locked
  void run() {}
}
