package io.holdfast.internal.config;

import org.jspecify.annotations.Nullable;

/**
 * One server of {@code holdfast.url}. With Sentinel, the address is a sentinel's, and the database
 * and credentials are the primary's.
 *
 * @param host a name or an address; IPv6 comes without brackets
 */
public record Endpoint(
    String host,
    int port,
    boolean tls,
    int database,
    @Nullable String user,
    @Nullable String password) {

  Endpoint withCredentials(@Nullable String newUser, @Nullable String newPassword) {
    return new Endpoint(host, port, tls, database, newUser, newPassword);
  }

  /** The URL without its credentials. */
  @Override
  public String toString() {
    return (tls ? "rediss://" : "redis://")
        + (host.contains(":") ? "[" + host + "]" : host)
        + ":"
        + port
        + (database == 0 ? "" : "/" + database);
  }
}
