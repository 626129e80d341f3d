package io.holdfast.internal.redis.topology;

import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;

/** One answer to {@code CLUSTER SLOTS}, and the {@code MOVED} replies since. */
final class SlotMap {
  static final SlotMap EMPTY = new SlotMap(0, new HostAndPort[0], Set.of(), Set.of());

  /** The number of the refresh that this answered. */
  final long generation;

  final List<HostAndPort> primaries;

  /** The primaries and their replicas. */
  final List<HostAndPort> members;

  private final AtomicReferenceArray<HostAndPort> owners;

  private SlotMap(
      long generation, HostAndPort[] owners, Set<HostAndPort> primaries, Set<HostAndPort> members) {
    this.generation = generation;
    this.owners = new AtomicReferenceArray<>(owners);
    this.primaries = List.copyOf(primaries);
    this.members = List.copyOf(members);
  }

  static SlotMap read(Object reply, HostAndPort asked, long generation) {
    HostAndPort[] owners = new HostAndPort[Protocol.CLUSTER_HASHSLOTS];
    Set<HostAndPort> primaries = new LinkedHashSet<>();
    Set<HostAndPort> members = new LinkedHashSet<>();
    for (Object entry : Resp.list(reply)) {
      // First slot, last slot, primary, replicas.
      List<?> range = Resp.list(entry);
      HostAndPort primary = address(range.get(2), asked);
      primaries.add(primary);
      range.subList(2, range.size()).forEach(member -> members.add(address(member, asked)));
      for (long slot = Resp.number(range.get(0)); slot <= Resp.number(range.get(1)); slot++) {
        owners[(int) slot] = primary;
      }
    }
    if (primaries.isEmpty()) {
      throw new StoreException(Kind.NOT_RUN, asked + " knows of no assigned slot", null);
    }
    return new SlotMap(generation, owners, primaries, members);
  }

  /** A node that does not know its own address leaves the host out: it is the one we reached. */
  static HostAndPort address(String host, int port, HostAndPort asked) {
    return new HostAndPort(host.isEmpty() || host.equals("?") ? asked.getHost() : host, port);
  }

  private static HostAndPort address(Object member, HostAndPort asked) {
    List<?> fields = Resp.list(member);
    String host = fields.get(0) == null ? "" : Resp.text(fields.get(0));
    return address(host, (int) Resp.number(fields.get(1)), asked);
  }

  /** For a slot with no owner, any primary: it will say where to go, or what is wrong. */
  @Nullable HostAndPort owner(int slot) {
    if (primaries.isEmpty()) {
      return null;
    }
    HostAndPort owner = owners.get(slot);
    return owner != null ? owner : primaries.get(0);
  }

  void moved(int slot, HostAndPort owner) {
    owners.set(slot, owner);
  }
}
