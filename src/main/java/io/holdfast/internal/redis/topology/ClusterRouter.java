package io.holdfast.internal.redis.topology;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.transport.Call;
import io.holdfast.internal.redis.transport.Dialer;
import io.holdfast.internal.redis.transport.Failures;
import io.holdfast.internal.redis.transport.Node;
import io.holdfast.internal.redis.transport.Resp;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisRedirectionException;

/**
 * A Redis Cluster: a map of slots to primaries, corrected by redirects and by refreshes.
 *
 * <p>With {@code cluster-preferred-endpoint-type hostname}, the cluster reports a node that
 * announces no host name as {@code ?}. The router then has to guess the node by its port, and a
 * hold can be lost while its slot moves to a new node on another host.
 */
final class ClusterRouter extends DiscoveringRouter {
  private static final int ASKED_AT_ONCE = 3;

  /** Redirects that are followed with no pause: MOVED, then ASK. */
  private static final int IMMEDIATE_RETRIES = 2;

  /** With pauses that double from 4 ms, a slot gets about half a second to settle. */
  private static final int MAX_RETRIES = 9;

  private final List<HostAndPort> seeds;
  private final AtomicLong refreshes = new AtomicLong();

  private volatile SlotMap map = SlotMap.EMPTY;

  // Start at random, so that the clients of one cluster do not all choose the same node.
  private final AtomicInteger nextAsked = randomCursor();
  private final AtomicInteger nextPublisher = randomCursor();

  ClusterRouter(Settings settings, Dialer dialer, List<HostAndPort> seeds) {
    super(settings, dialer, SECONDS.toNanos(5));
    this.seeds = seeds;
  }

  @Override
  public @Nullable HostAndPort owner(int slot) {
    return map.owner(slot);
  }

  @Override
  public boolean isCluster() {
    return true;
  }

  @Override
  public List<HostAndPort> primaries() {
    return map.primaries;
  }

  /** Any node will do, since a cluster passes a published message to all of them. */
  @Override
  public @Nullable HostAndPort publisher() {
    List<HostAndPort> primaries = primaries();
    return primaries.isEmpty() ? null : next(primaries, nextPublisher);
  }

  @Override
  List<CompletableFuture<Void>> refresh(boolean urgent) {
    SlotMap known = map;
    List<HostAndPort> candidates = urgent ? List.copyOf(members(known)) : known.primaries;
    int count = known.primaries.isEmpty() ? seeds.size() : urgent ? ASKED_AT_ONCE : 1;
    long generation = refreshes.incrementAndGet();
    List<CompletableFuture<Void>> answers = new ArrayList<>();
    int start = nextAsked.getAndAdd(count);
    for (int i = 0; i < Math.min(count, candidates.size()); i++) {
      HostAndPort asked = candidates.get(Math.floorMod(start + i, candidates.size()));
      answers.add(
          node(asked)
              .ask(Resp.words("CLUSTER", "SLOTS"), reply -> SlotMap.read(reply, asked, generation))
              .thenAccept(this::adopt));
    }
    return answers;
  }

  @Override
  public void rejected(Node node, Call<?> call, JedisDataException error) {
    String code = Failures.code(error);
    boolean unsettled = code.equals("TRYAGAIN") || code.equals("CLUSTERDOWN");
    if (!unsettled && !(error instanceof JedisRedirectionException)) {
      super.rejected(node, call, error);
    } else if (code.equals("TRYAGAIN") && call.dropOptionalKeys()) {
      reroute(call);
    } else {
      retry(node, call, error);
    }
  }

  private void retry(Node node, Call<?> call, JedisDataException error) {
    int retries = call.countRetry();
    if (call.slot == Call.NO_SLOT || retries > MAX_RETRIES) {
      call.completeExceptionally(Failures.ofReply(node, call, error));
    } else if (error instanceof JedisRedirectionException redirect) {
      follow(node, call, redirect, retries);
    } else {
      if (Failures.code(error).equals("CLUSTERDOWN")) {
        refreshUrgently();
      }
      postpone(node, call, error, retries);
    }
  }

  private void follow(Node node, Call<?> call, JedisRedirectionException redirect, int retries) {
    HostAndPort named = redirect.getTargetNode();
    HostAndPort target = map.resolve(named, node.address);
    if (redirect instanceof JedisAskDataException) {
      call.setAsking(true);
      node(target).submit(call);
      return;
    }
    map.moved(call.slot, target);
    refreshUrgently();
    if (retries > IMMEDIATE_RETRIES) {
      postpone(node, call, redirect, retries);
    } else {
      call.setAsking(false);
      node(target).submit(call);
    }
  }

  private void postpone(Node node, Call<?> call, JedisDataException error, int retries) {
    postpone(call, MILLISECONDS.toNanos(1L << retries), Failures.ofReply(node, call, error));
  }

  /** Takes the first answer to each refresh, unless a later refresh has been answered. */
  private void adopt(SlotMap fresh) {
    SlotMap old;
    synchronized (this) {
      old = map;
      if (old.generation >= fresh.generation) {
        return;
      }
      map = fresh;
    }
    Set<HostAndPort> members = members(fresh);
    for (HostAndPort address : addressesInUse()) {
      boolean demoted = old.primaries.contains(address) && !fresh.primaries.contains(address);
      // A node that imports its first slot is in no map yet, and must not be dropped in mid-call.
      if (demoted || (!members.contains(address) && node(address).isIdle())) {
        retire(address);
      }
    }
    if (old.primaries.isEmpty()) {
      publisherMoved();
      found();
    } else if (!new HashSet<>(fresh.primaries).containsAll(old.primaries)) {
      publisherMoved();
    }
  }

  private Set<HostAndPort> members(SlotMap known) {
    Set<HostAndPort> members = new LinkedHashSet<>(known.members);
    members.addAll(seeds);
    return members;
  }

  private static HostAndPort next(List<HostAndPort> addresses, AtomicInteger cursor) {
    return addresses.get(Math.floorMod(cursor.getAndIncrement(), addresses.size()));
  }

  private static AtomicInteger randomCursor() {
    return new AtomicInteger(ThreadLocalRandom.current().nextInt(1 << 16));
  }
}
