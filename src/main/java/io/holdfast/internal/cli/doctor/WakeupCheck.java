package io.holdfast.internal.cli.doctor;

import static io.holdfast.internal.cli.doctor.Finding.Check.WAKEUPS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.redis.transport.Node;
import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.redis.transport.Subscription;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import redis.clients.jedis.HostAndPort;

/** Publishes and subscribes as a manager does, on a channel that no manager has. */
final class WakeupCheck implements Subscription.Handler {
  private final Primary server;
  private final String channel;
  private final String orPoll;
  private final CompletableFuture<Finding> finding = new CompletableFuture<>();

  private WakeupCheck(Primary server) {
    this.server = server;
    channel = server.keys.channel("doctor");
    orPoll = "Set " + server.settings.key("wakeups") + "=poll to accept that";
  }

  static Finding run(Primary server) {
    return server.settings.poll()
        ? WAKEUPS.ok("Waiters poll, as " + server.settings.key("wakeups") + " says")
        : new WakeupCheck(server).subscribe();
  }

  private Finding subscribe() {
    Finding silent =
        WAKEUPS.unknown("Subscribing did not succeed in time, so waiters may have to poll", orPoll);
    Subscription subscription =
        new Subscription("doctor", server.router, Resp.words("SUBSCRIBE", channel), this);
    subscription.start();
    try {
      return Futures.await(finding.completeOnTimeout(silent, server.router.timeout(), NANOSECONDS));
    } finally {
      subscription.close();
    }
  }

  @Override
  public byte[][] prerequisite() {
    return Resp.words("PUBLISH", channel, "");
  }

  @Override
  public void subscribed() {
    finding.complete(WAKEUPS.ok("Pub/sub tells waiters of a hand-off"));
  }

  @Override
  public void denied(HostAndPort address, String refusal) {
    String slower = " refused, so waiters poll, and get a free lock later";
    Acl acl = new Acl(server.settings);
    String orAllow = orPoll + ". Or, as an administrator, allow it";
    if (!refusal.contains("NOPERM")) {
      finding.complete(WAKEUPS.warning("Pub/sub is" + slower, orPoll));
    } else if (refusal.contains("channel")) {
      finding.complete(WAKEUPS.warning("The channels are" + slower, orAllow + ":", acl.channels()));
    } else {
      finding.complete(
          WAKEUPS.warning(
              "PUBLISH or SUBSCRIBE is" + slower,
              orAllow + "; the second command fails harmlessly if the user has all channels:",
              acl.commands(List.of("PUBLISH", "SUBSCRIBE")),
              acl.channels()));
    }
  }

  @Override
  public HostAndPort where() {
    return server.address;
  }

  @Override
  public Node node(HostAndPort address) {
    return server.router.node(address);
  }

  @Override
  public void message(String channel, String text) {
    // Only another run of this check publishes here.
  }
}
