package io.holdfast.internal.config;

import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What Kubernetes sets for a service whose name starts with ours, such as holdfast-redis. */
final class ServiceLinks {
  /** SmallRye Config also lists {@code _6379_} as {@code [6379]}. */
  private static final Pattern SERVICE_LINK =
      Pattern.compile(
          "(?i)[._](service[._](host$|port([._\\[]|$))"
              + "|port[._\\[]\\d+[._\\]]{1,2}(tcp|udp|sctp)([._](proto|port|addr))?$)");

  private static final Pattern SERVICE_ADDRESS = Pattern.compile("(tcp|udp|sctp)://.*");

  private ServiceLinks() {}

  /** A {@code holdfast.port} with a number for its value is the user's own mistake. */
  static boolean isServiceLink(String name, Function<String, @Nullable String> values) {
    return SERVICE_LINK.matcher(name).find()
        || (Spelling.letters(name).endsWith("port")
            && SERVICE_ADDRESS.matcher(String.valueOf(values.apply(name))).matches());
  }
}
