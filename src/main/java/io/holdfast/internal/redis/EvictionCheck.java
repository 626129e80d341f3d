package io.holdfast.internal.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.concurrent.Log;
import io.holdfast.internal.redis.topology.Router;
import io.holdfast.internal.redis.transport.Call;
import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.text.Text;
import java.lang.System.Logger.Level;
import java.util.function.Function;

/** Warns once, as soon as Redis can be reached, if it may evict locks when it is full. */
public final class EvictionCheck {
  /** The one policy under which Redis drops no lock. */
  public static final String SAFE = "noeviction";

  private static final String FIELD = "maxmemory_policy:";

  private final Router router;
  private final String address;

  EvictionCheck(Router router, String address) {
    this.router = router;
    this.address = address;
  }

  public static boolean canEvict(String policy) {
    return !policy.equals(SAFE);
  }

  void run() {
    ask(Resp.words("INFO", "memory"), EvictionCheck::fromInfo, this::askConfig);
  }

  private void askConfig() {
    byte[][] command = Resp.words("CONFIG", "GET", "maxmemory-policy");
    ask(command, EvictionCheck::fromConfig, () -> {});
  }

  private void ask(byte[][] command, Function<Object, String> decoder, Runnable ifRefused) {
    Futures.whenDone(
        router.send(Call.command(router.deadline(), 0, command, decoder).asQuery()),
        (policy, failure) -> {
          if (failure == null) {
            judge(policy);
          } else if (StoreException.of(failure).kind() == Kind.NOT_RUN) {
            router.threads().after(SECONDS.toNanos(2), this::run);
          } else if (StoreException.of(failure).kind() == Kind.REFUSED) {
            ifRefused.run();
          }
        });
  }

  private void judge(String policy) {
    if (canEvict(policy)) {
      String message =
          "Redis at %s has the eviction policy %s, so when it is full it can drop a lock that is"
              + " held. Set maxmemory-policy to noeviction";
      Log log = router.threads().log(EvictionCheck.class);
      log.log(Level.WARNING, message.formatted(address, Text.printable(policy)));
    }
  }

  private static String fromConfig(Object reply) {
    return Resp.list(reply).isEmpty() ? SAFE : Resp.text(Resp.list(reply).get(1));
  }

  private static String fromInfo(Object reply) {
    for (String line : Resp.text(reply).split("\n", -1)) {
      if (line.startsWith(FIELD)) {
        return line.substring(FIELD.length()).strip();
      }
    }
    return SAFE;
  }
}
