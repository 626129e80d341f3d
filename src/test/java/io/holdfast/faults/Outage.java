package io.holdfast.faults;

import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Relay;
import io.holdfast.testing.Rig;

/** The ways in which Redis can be away and come back with its data. */
enum Outage {
  REFUSED,
  SILENT,
  FROZEN;

  /** Sets up a server and a manager that this outage can part. */
  Switch prepare(Rig rig, String... settings) {
    RedisServer server = rig.ownServer();
    Relay relay = rig.relayHere(settings);
    rig.allowOutageWarnings();
    rig.allowWarnings("" + relay.port());
    return switch (this) {
      case REFUSED -> new Switch(relay::refuse, relay::heal, relay.port());
      case SILENT -> new Switch(relay::blackHole, relay::heal, relay.port());
      case FROZEN -> new Switch(server::freeze, server::thaw, relay.port());
    };
  }

  record Switch(Runnable off, Runnable on, int port) {
    void begin() {
      off.run();
    }

    void end() {
      on.run();
    }
  }
}
