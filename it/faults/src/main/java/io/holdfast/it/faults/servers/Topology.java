package io.holdfast.it.faults.servers;

import java.util.Arrays;
import java.util.Locale;

/** The set-ups that the suite runs on. Those whose faults take longest start first. */
public enum Topology {
  SENTINEL_ACKS,
  SENTINEL,
  CLUSTER,
  REDLOCK,
  STANDALONE;

  public static Topology parse(String text) {
    return Arrays.stream(values())
        .filter(topology -> topology.toString().equalsIgnoreCase(text.strip()))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No topology '" + text + "'; choose from " + Arrays.toString(values())));
  }

  public Deployment start() {
    return switch (this) {
      case STANDALONE -> new Standalone();
      case SENTINEL -> new Sentinels(0);
      case SENTINEL_ACKS -> new Sentinels(1);
      case CLUSTER -> new Cluster();
      case REDLOCK -> new Redlock();
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
