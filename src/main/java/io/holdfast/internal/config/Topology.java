package io.holdfast.internal.config;

/** How the servers of {@code holdfast.url} relate to each other. */
public enum Topology {
  STANDALONE,
  SENTINEL,
  CLUSTER,
  REDLOCK
}
