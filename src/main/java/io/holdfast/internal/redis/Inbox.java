package io.holdfast.internal.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.concurrent.Log;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.scripts.Keys;
import io.holdfast.internal.redis.topology.Router;
import io.holdfast.internal.redis.transport.Call;
import io.holdfast.internal.redis.transport.Node;
import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.redis.transport.Subscription;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.text.Text;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * Passes what the scripts publish on this client's channel to the listener.
 *
 * <p>A script that may not publish says nothing of it, and waiters would sit out their longest
 * pause. So this subscribes only if it may publish too, and otherwise they poll.
 */
final class Inbox implements Subscription.Handler {
  private static final long RECHECK_NANOS = SECONDS.toNanos(5);

  final Subscription subscription;

  private final Router router;
  private final Listener listener;
  private final String channels;
  private final byte[][] trialMessage;
  private final boolean needsReplicas;
  private final String wakeupsKey;
  private final AtomicLong checkedAt = new AtomicLong(System.nanoTime());
  private boolean warned;

  Inbox(Router router, Keys keys, String client, Listener listener, Settings settings) {
    this.router = router;
    this.listener = listener;
    needsReplicas = settings.replicaAcks() > 0;
    wakeupsKey = settings.key("wakeups");
    channels = keys.channel("*");
    trialMessage = Resp.words("PUBLISH", keys.channel("nobody"), "");
    byte[][] command = Resp.words("SUBSCRIBE", keys.channel(client));
    subscription = new Subscription("messages", router, command, this);
  }

  /** A waiter has joined a queue. Now and then, this checks that rights have not been withdrawn. */
  void expectMessage() {
    long last = checkedAt.get();
    long now = System.nanoTime();
    if (now - last > RECHECK_NANOS
        && subscription.isSubscribed()
        && checkedAt.compareAndSet(last, now)) {
      Futures.whenDone(
          router.send(Call.command(router.deadline(), 0, trialMessage, count -> count)),
          (count, failure) -> {
            if (failure != null && !StoreException.of(failure).worthRetrying()) {
              subscription.move();
            }
          });
    }
  }

  @Override
  public byte[][] prerequisite() {
    return trialMessage;
  }

  @Override
  public @Nullable HostAndPort where() {
    return router.publisher();
  }

  @Override
  public Node node(HostAndPort address) {
    return router.node(address);
  }

  @Override
  public boolean mayHandOver() {
    return true;
  }

  /** Ignores what it does not understand, which a later release may have published. */
  @Override
  public void message(String channel, String text) {
    String[] words = text.split(" ", -1);
    if (words.length >= 2 && words[0].equals("evicted")) {
      listener.evicted(words[1]);
    } else if (words.length >= 2 && words[0].equals("ask")) {
      listener.hint(words[1]);
    } else if (words.length >= 5 && words[0].equals("handed")) {
      handed(words);
    }
  }

  @Override
  public void subscribed() {
    listener.missed();
  }

  @Override
  public void lost(Node node) {
    node.failed();
  }

  @Override
  public void denied(HostAndPort address, String refusal) {
    if (!warned) {
      warned = true;
      String message =
          "Waiters will poll, because %s refused %s. Allow PUBLISH and SUBSCRIBE on the channels &%s,"
              + " or set %s=poll";
      Log log = router.threads().log(Inbox.class);
      log.log(
          Level.WARNING, message.formatted(address, refusal, Text.printable(channels), wakeupsKey));
    }
  }

  private void handed(String[] words) {
    if (needsReplicas) {
      // No replica has confirmed this grant.
      listener.hint(words[1]);
      return;
    }
    try {
      Answer.Granted grant = new Answer.Granted(Long.parseLong(words[2]), Long.parseLong(words[3]));
      listener.handed(words[1], grant, Long.parseLong(words[4]));
    } catch (NumberFormatException e) {
      listener.hint(words[1]);
    }
  }
}
