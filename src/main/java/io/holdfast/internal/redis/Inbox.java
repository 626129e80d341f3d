package io.holdfast.internal.redis;

import io.holdfast.internal.concurrent.Log;
import io.holdfast.internal.redis.topology.Router;
import io.holdfast.internal.redis.transport.Failures;
import io.holdfast.internal.redis.transport.Node;
import io.holdfast.internal.redis.transport.Subscription;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.text.Text;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisDataException;

/** Passes what the scripts publish on this client's channel to the listener. */
final class Inbox implements Subscription.Handler {
  private final Router router;
  private final Listener listener;
  private final String channels;
  private final boolean needsReplicas;
  private boolean warned;

  Inbox(Router router, Listener listener, String channels, boolean needsReplicas) {
    this.router = router;
    this.listener = listener;
    this.channels = channels;
    this.needsReplicas = needsReplicas;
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
  public void denied(HostAndPort address, JedisDataException error) {
    if (!warned) {
      warned = true;
      String message =
          "Waiters will poll, because %s refused SUBSCRIBE: %s. Allow it on the channels &%s, or"
              + " set holdfast.wakeups=poll";
      Log log = router.threads().log(Inbox.class);
      log.log(
          Level.WARNING,
          message.formatted(address, Failures.quote(error), Text.printable(channels)));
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
