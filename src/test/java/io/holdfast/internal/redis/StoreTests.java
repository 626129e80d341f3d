package io.holdfast.internal.redis;

import static io.holdfast.testing.Outcomes.failureOf;

import io.holdfast.internal.config.Settings;
import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.testing.Rig;
import java.util.concurrent.CompletableFuture;

/** For tests that call a Redis store without an engine. */
final class StoreTests {
  /** A prefix of their own, since these tests leave holds behind. */
  static final String PREFIX = "store-tests:";

  private StoreTests() {}

  /** Opens the store of the client "c", which polls. */
  static Server open(Rig rig, String... changes) {
    rig.configure("wakeups=poll", "prefix=" + PREFIX, "timeout=1m");
    Settings settings = Settings.from(rig.settings(changes));
    return RedisStores.open(settings, settings.endpoints(), null, "c", new Inbox());
  }

  static Kind kindOf(CompletableFuture<?> call) {
    return ((StoreException) failureOf(call)).kind();
  }
}
