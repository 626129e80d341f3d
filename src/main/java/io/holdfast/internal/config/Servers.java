package io.holdfast.internal.config;

import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Fits the URLs to the topology and to the credentials that were set apart from them. */
final class Servers {
  private static final System.Logger LOG = System.getLogger(Servers.class.getName());
  private static final int REDIS_PORT = 6379;
  private static final int SENTINEL_PORT = 26379;

  private Servers() {}

  /** The endpoints, or none if the URL has a problem. */
  static List<Endpoint> read(Values values, Topology topology) {
    try {
      int port = topology == Topology.SENTINEL ? SENTINEL_PORT : REDIS_PORT;
      List<Endpoint> endpoints = Urls.parse(values.text(Key.URL), port, values.name(Key.URL));
      if (values.isBad(Key.TOPOLOGY)) {
        return List.of();
      }
      endpoints = endpoints.stream().map(each -> withCredentials(each, values)).toList();
      return switch (topology) {
        case STANDALONE -> single(endpoints, values);
        case SENTINEL -> alike(endpoints);
        case CLUSTER -> withoutDatabase(alike(endpoints), values);
        case REDLOCK -> independent(endpoints, values);
      };
    } catch (IllegalArgumentException e) {
      values.problem(Key.URL, String.valueOf(e.getMessage()));
      return List.of();
    }
  }

  private static Endpoint withCredentials(Endpoint endpoint, Values values) {
    String user = override(values, Key.USERNAME, values.optional(Key.USERNAME), endpoint.user());
    String password =
        override(values, Key.PASSWORD, values.secret(Key.PASSWORD), endpoint.password());
    if (user != null && password == null && !user.equals("default")) {
      // Without a password no AUTH is sent, and the connection would belong to the default user.
      values.problem(
          Key.PASSWORD, "is needed with a user name; for a nopass user, any text will do");
    }
    return endpoint.withCredentials(password == null ? null : user, password);
  }

  private static @Nullable String override(
      Values values, Key key, @Nullable String set, @Nullable String inUrl) {
    if (set != null && inUrl != null && !set.equals(inUrl)) {
      LOG.log(
          Level.WARNING,
          values.name(key) + " replaces what " + values.name(Key.URL) + " has in its place");
    }
    return set != null ? set : inUrl;
  }

  private static List<Endpoint> single(List<Endpoint> endpoints, Values values) {
    if (endpoints.size() > 1) {
      throw new IllegalArgumentException(
          "lists %s servers, so set %s to sentinel, cluster or redlock"
              .formatted(endpoints.size(), values.name(Key.TOPOLOGY)));
    }
    return endpoints;
  }

  /** These are doors to one Redis, so what one URL says of it holds for all. */
  private static List<Endpoint> alike(List<Endpoint> endpoints) {
    boolean tls = Boolean.TRUE.equals(common(endpoints, "redis:// and rediss://", Endpoint::tls));
    String user = common(endpoints, "user names", Endpoint::user);
    String password = common(endpoints, "passwords", Endpoint::password);
    Integer named = common(endpoints, "databases", e -> e.database() == 0 ? null : e.database());
    int database = named == null ? 0 : named;
    Set<String> seen = new HashSet<>();
    return endpoints.stream()
        .filter(each -> seen.add(each.host() + " " + each.port()))
        .map(each -> new Endpoint(each.host(), each.port(), tls, database, user, password))
        .toList();
  }

  private static <T> @Nullable T common(
      List<Endpoint> endpoints, String what, Function<Endpoint, @Nullable T> part) {
    List<T> seen = endpoints.stream().map(part).filter(Objects::nonNull).distinct().toList();
    if (seen.size() > 1) {
      throw new IllegalArgumentException(
          "mixes " + what + "; the URLs of a Sentinel set or a Cluster may differ only in address");
    }
    return seen.isEmpty() ? null : seen.get(0);
  }

  private static List<Endpoint> withoutDatabase(List<Endpoint> endpoints, Values values) {
    if (endpoints.get(0).database() != 0) {
      throw new IllegalArgumentException(
          "names a database, but a cluster has only database 0; remove it, and use "
              + Key.PREFIX.of(values.manager())
              + " to keep applications apart");
    }
    return endpoints;
  }

  /** A server that is counted twice could make a majority by itself. */
  private static List<Endpoint> independent(List<Endpoint> endpoints, Values values) {
    if (endpoints.size() < 3) {
      throw new IllegalArgumentException(
          "needs at least 3 servers with %s=redlock, and lists %s"
              .formatted(values.name(Key.TOPOLOGY), endpoints.size()));
    }
    Set<String> seen = new HashSet<>();
    for (Endpoint each : endpoints) {
      String host = each.host().toLowerCase(Locale.ROOT);
      boolean loopback = host.equals("127.0.0.1") || host.equals("::1");
      if (!seen.add((loopback ? "localhost" : host) + " " + each.port())) {
        throw new IllegalArgumentException(
            "lists "
                + each
                + " twice, but redlock needs independent servers, not databases of one");
      }
    }
    return endpoints;
  }
}
