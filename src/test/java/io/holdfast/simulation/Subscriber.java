package io.holdfast.simulation;

import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Listener;

/** Carries a server's messages to one node. They can be lost, late or repeated. */
final class Subscriber implements Listener {
  /** Messages are fewer than requests, so faults strike a greater share of them. */
  private static final int RARITY = 5;

  private final World world;
  private final Link link;
  private final Listener engine;
  private final Dice dice;

  Subscriber(World world, Link link, Listener engine) {
    this.world = world;
    this.link = link;
    this.engine = engine;
    dice = world.dice.split();
  }

  @Override
  public void handed(String id, Answer.Granted grant, long stamp) {
    if (!link.server.isReplaying()) {
      Lease lease = world.ledger.lease(id);
      lease.handed = true;
      world.ledger.granted(lease, grant);
    }
    post("handed", id, () -> engine.handed(id, grant, stamp));
  }

  @Override
  public void hint(String id) {
    post("hint", id, () -> engine.hint(id));
  }

  @Override
  public void changed(String name) {
    post("changed", name, () -> engine.changed(name));
  }

  @Override
  public void evicted(String id) {
    post("evicted", id, () -> engine.evicted(id));
  }

  @Override
  public void missed() {
    post("missed", "messages", engine::missed);
  }

  /** A subscriber that notices a gap says so when it is back, but it need not notice. */
  void reconnectAt(long time) {
    if (!link.node.config.polls() && dice.oneIn(2)) {
      world.events.after(time - world.now(), null, this::missed);
    }
  }

  private void post(String message, String subject, Runnable delivery) {
    if (link.server.isReplaying()) {
      return;
    }
    Node node = link.node;
    if (node.network.isCut(link.server) || world.strikes(Fault.LOST_MESSAGE, dice, RARITY)) {
      world.log(link.server.name, "loses the message '{} {}'", message, subject);
      node.disturbUntil(world.now());
      return;
    }
    deliver(message, subject, delivery, world.strikes(Fault.LATE_MESSAGE, dice, RARITY));
    if (world.strikes(Fault.REPEATED_MESSAGE, dice, RARITY)) {
      deliver(message, subject, delivery, true);
    }
  }

  private void deliver(String message, String subject, Runnable delivery, boolean late) {
    long delay = link.node.network.latency(dice);
    if (late) {
      delay += link.lateness(dice);
      link.node.disturbUntil(world.now());
    }
    world.events.after(
        delay,
        link.node,
        () -> {
          if (link.isOpen()) {
            world.log(link.node.name, "hears '{} {}' from {}", message, subject, link.server.name);
            delivery.run();
          }
        });
  }
}
