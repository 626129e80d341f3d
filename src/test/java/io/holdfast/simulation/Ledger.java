package io.holdfast.simulation;

import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Every {@link Lease} of a run, learned from the traffic alone. A caller's hold does not show its
 * grant id, so the ledger finds it by the token.
 */
final class Ledger {
  private record Tokens(Lease lease, long first, long last) {}

  private final int servers;
  private final Map<String, Lease> byId = new HashMap<>();
  private final List<Tokens> tokens = new ArrayList<>();

  /** For each server and name, the holders after the last write. Some may have expired since. */
  private final Lease[][][] holders;

  Ledger(int servers) {
    this.servers = servers;
    holders = new Lease[servers][Plan.NAMES.size()][0];
  }

  Lease lease(Node node, Request request, long now) {
    return byId.computeIfAbsent(request.id(), id -> new Lease(node, request, servers, now));
  }

  Lease lease(String id) {
    Lease lease = byId.get(id);
    if (lease == null) {
      throw new AssertionError("No acquire was ever sent for " + id);
    }
    return lease;
  }

  /** Under Redlock a server's own tokens do not count, only the one that is agreed on. */
  void granted(Lease lease, Answer.Granted grant) {
    if (servers == 1) {
      noteTokens(lease, grant.token(), grant.lastToken());
    }
  }

  void noteTokens(Lease lease, long first, long last) {
    tokens.add(new Tokens(lease, first, last));
  }

  /**
   * The lease that a hold's token came from, or null. Two Redlock readers can agree on one token,
   * and then which thread asked, and when, tells them apart.
   */
  Lease find(Call call, String name, long token) {
    Lease found = null;
    for (int i = tokens.size() - 1; i >= 0; i--) {
      Tokens block = tokens.get(i);
      Lease lease = block.lease();
      boolean fits = token >= block.first() && token <= block.last();
      if (fits && lease.node == call.node && lease.name.equals(name)) {
        if (servers == 1 || (lease.thread.equals(call.who) && lease.firstSent >= call.start)) {
          return lease;
        }
        found = found == null ? lease : found;
      }
    }
    return found;
  }

  Lease[] holders(int server, String name) {
    return holders(server, Plan.NAMES.indexOf(name));
  }

  Lease[] holders(int server, int name) {
    return holders[server][name];
  }

  void setHolders(int server, String name, List<Lease> present, long now) {
    for (Lease lease : holders(server, name)) {
      if (!present.contains(lease)) {
        lease.store(server, Math.min(lease.expiryOn(server), now), now);
      }
    }
    holders[server][Plan.NAMES.indexOf(name)] = present.toArray(new Lease[0]);
  }
}
