package io.holdfast.internal.redis.topology;

import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;

/** One answer to {@code CLUSTER SLOTS}, and the {@code MOVED} replies since. */
final class SlotMap {
  static final SlotMap EMPTY = new SlotMap(0, new HostAndPort[0], Set.of(), Set.of());

  private static final String UNKNOWN = "?";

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

  /**
   * Where a redirect leads. An empty host is that of the node that answered. For a host that the
   * cluster cannot name, this guesses by the port: a wrong node only redirects the call again.
   */
  HostAndPort resolve(HostAndPort named, HostAndPort asked) {
    boolean unknown = named.getHost().equals(UNKNOWN);
    if (!unknown && !named.getHost().isEmpty()) {
      return named;
    }
    List<HostAndPort> fitting =
        members.stream()
            .filter(member -> unknown && member.getPort() == named.getPort())
            .filter(member -> !member.equals(asked))
            .toList();
    return fitting.isEmpty()
        ? new HostAndPort(asked.getHost(), named.getPort())
        : fitting.get(ThreadLocalRandom.current().nextInt(fitting.size()));
  }

  /** The fields are the host, the port, the id, and since Redis 7 a list of names and values. */
  private static HostAndPort address(Object member, HostAndPort asked) {
    List<?> fields = Resp.list(member);
    String host = fields.get(0) == null ? "" : Resp.text(fields.get(0));
    if (host.equals(UNKNOWN)) {
      host = "";
      List<?> more = fields.size() > 3 ? Resp.list(fields.get(3)) : List.of();
      for (int i = 0; i + 1 < more.size(); i += 2) {
        host = Resp.text(more.get(i)).equals("ip") ? Resp.text(more.get(i + 1)) : host;
      }
    }
    return new HostAndPort(
        host.isEmpty() ? asked.getHost() : host, (int) Resp.number(fields.get(1)));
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
