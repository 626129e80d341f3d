package io.holdfast.internal.redis.topology;

import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.transport.Dialer;
import io.holdfast.internal.redis.transport.Node;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import redis.clients.jedis.HostAndPort;

/** One address, behind which is a primary or a proxy. */
final class StandaloneRouter extends Router {
  private final HostAndPort address;

  StandaloneRouter(Settings settings, Dialer dialer, HostAndPort address) {
    super(settings, dialer);
    this.address = address;
  }

  @Override
  public HostAndPort owner(int slot) {
    return address;
  }

  @Override
  public List<HostAndPort> primaries() {
    return List.of(address);
  }

  @Override
  public HostAndPort publisher() {
    return address;
  }

  @Override
  public CompletableFuture<Void> discovered() {
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public void suspect(Node node) {
    // There is nowhere else to go.
  }

  @Override
  void tick(long now) {
    // There is no topology to refresh.
  }
}
