package io.holdfast.internal.cli.doctor;

import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.scripts.Keys;
import io.holdfast.internal.redis.topology.Router;
import io.holdfast.internal.redis.transport.Call;
import io.holdfast.internal.redis.transport.Resp;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/** One server that keeps locks, reached with the library's own login and TLS. */
final class Primary {
  /** Enough to hit a single slot of the 16,384, all but certainly. */
  private static final int NAMES_TRIED = 200_000;

  final Settings settings;
  final Router router;
  final HostAndPort address;
  final Keys keys;

  /** An unused lock name. Empty if a hash tag in the prefix keeps all locks off this server. */
  final Optional<String> lockName;

  Primary(Settings settings, Router router, HostAndPort address) {
    this.settings = settings;
    this.router = router;
    this.address = address;
    keys = new Keys(settings.prefix());
    // The hash tag makes every run use the same slot, and so leave the same token counter.
    String unique = "}:" + UUID.randomUUID();
    lockName =
        IntStream.range(0, router.isCluster() ? NAMES_TRIED : 1)
            .mapToObj(tag -> "holdfast-doctor:{" + tag + unique)
            .filter(name -> !router.isCluster() || address.equals(owner(name)))
            .findFirst();
  }

  private @Nullable HostAndPort owner(String name) {
    return router.owner(Keys.slot(keys.lock(name)));
  }

  Reply ask(String... words) {
    Call<Object> call =
        Call.command(router.deadline(), Call.NO_SLOT, Resp.words(words), reply -> reply);
    router.node(address).submit(call.asQuery());
    return Reply.await(call);
  }

  /** Whether a connection has got as far as logging in. */
  boolean wasReached() {
    return router.node(address).wasEverReached();
  }
}
