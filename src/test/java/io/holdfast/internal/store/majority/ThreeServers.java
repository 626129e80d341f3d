package io.holdfast.internal.store.majority;

import static io.holdfast.internal.store.memory.SimulatedServer.TIMEOUT;

import io.holdfast.internal.store.Inbox;
import io.holdfast.internal.store.Listener;
import io.holdfast.internal.store.ManualClock;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.memory.SimulatedServer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Two clients of three servers whose clocks are an hour apart. Time stands still unless a test lets
 * it pass, so a result that is there has not waited.
 */
abstract class ThreeServers {
  private static final long HOUR_MICROS = 3_600_000_000L;
  static final long GRACE_MILLIS = QuorumCall.GRACE_NANOS / 1_000_000;

  final ManualClock clock = new ManualClock();
  final SimulatedServer first = new SimulatedServer(clock, HOUR_MICROS);
  final SimulatedServer second = new SimulatedServer(clock, 0);
  final SimulatedServer third = new SimulatedServer(clock, -HOUR_MICROS);
  final List<SimulatedServer> servers = List.of(first, second, third);
  final Inbox inbox = new Inbox();
  final MajorityStore a = open("a", inbox);
  final MajorityStore b = open("b", new Inbox());

  MajorityStore open(String client, Listener listener) {
    List<Function<Listener, Server>> members = new ArrayList<>();
    servers.forEach(server -> members.add(messages -> server.connect(client, messages)));
    return new MajorityStore(members, listener, clock.timers(), TIMEOUT);
  }
}
