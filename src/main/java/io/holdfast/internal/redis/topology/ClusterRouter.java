package io.holdfast.internal.redis.topology;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.transport.Call;
import io.holdfast.internal.redis.transport.Dialer;
import io.holdfast.internal.redis.transport.Failures;
import io.holdfast.internal.redis.transport.Node;
import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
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

/** A Redis Cluster: a map of slots to primaries, corrected by redirects and by surveys. */
final class ClusterRouter extends SurveyingRouter {
  private static final int SURVEYED_AT_ONCE = 3;

  /** Redirects that are followed with no pause: MOVED, then ASK. */
  private static final int PROMPT_DETOURS = 2;

  /** With pauses that double from 4 ms, a slot gets about half a second to settle. */
  private static final int MAX_DETOURS = 9;

  private final List<HostAndPort> seeds;
  private final AtomicLong surveys = new AtomicLong();

  private volatile SlotMap map = SlotMap.EMPTY;

  // Start at random, so that the clients of one cluster do not all choose the same node.
  private final AtomicInteger surveyTurn = randomTurn();
  private final AtomicInteger publisherTurn = randomTurn();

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
    return primaries.isEmpty() ? null : next(primaries, publisherTurn);
  }

  @Override
  List<CompletableFuture<Void>> survey(boolean alert) {
    SlotMap known = map;
    List<HostAndPort> candidates = alert ? List.copyOf(members(known)) : known.primaries;
    int count = known.primaries.isEmpty() ? seeds.size() : alert ? SURVEYED_AT_ONCE : 1;
    long survey = surveys.incrementAndGet();
    List<CompletableFuture<Void>> answers = new ArrayList<>();
    int start = surveyTurn.getAndAdd(count);
    for (int i = 0; i < Math.min(count, candidates.size()); i++) {
      HostAndPort asked = candidates.get(Math.floorMod(start + i, candidates.size()));
      answers.add(
          node(asked)
              .ask(Resp.words("CLUSTER", "SLOTS"), reply -> SlotMap.read(reply, asked, survey))
              .thenAccept(this::adopt));
    }
    return answers;
  }

  @Override
  public void rejected(Node node, Call<?> call, JedisDataException error) {
    String code = Failures.code(error);
    boolean unsettled = code.equals("TRYAGAIN") || code.equals("CLUSTERDOWN");
    if (call.slot == Call.NO_SLOT && Failures.quote(error).contains("cluster support disabled")) {
      String message = node.address + " is not part of a cluster; check holdfast.topology";
      call.completeExceptionally(new StoreException(Kind.REFUSED, message, null));
    } else if (!unsettled && !(error instanceof JedisRedirectionException)) {
      super.rejected(node, call, error);
    } else if (code.equals("TRYAGAIN") && call.dropOptionalKeys()) {
      reroute(call);
    } else {
      retry(node, call, error);
    }
  }

  private void retry(Node node, Call<?> call, JedisDataException error) {
    int detours = call.countDetour();
    if (call.slot == Call.NO_SLOT || detours > MAX_DETOURS) {
      call.completeExceptionally(Failures.ofReply(node, error));
    } else if (error instanceof JedisRedirectionException redirect) {
      follow(node, call, redirect, detours);
    } else {
      if (Failures.code(error).equals("CLUSTERDOWN")) {
        alert();
      }
      postpone(node, call, error, detours);
    }
  }

  private void follow(Node node, Call<?> call, JedisRedirectionException redirect, int detours) {
    HostAndPort named = redirect.getTargetNode();
    HostAndPort target = SlotMap.address(named.getHost(), named.getPort(), node.address);
    if (redirect instanceof JedisAskDataException) {
      call.setAsking(true);
      node(target).submit(call, false);
      return;
    }
    map.moved(call.slot, target);
    alert();
    if (detours > PROMPT_DETOURS) {
      postpone(node, call, redirect, detours);
    } else {
      call.setAsking(false);
      node(target).submit(call, false);
    }
  }

  private void postpone(Node node, Call<?> call, JedisDataException error, int detours) {
    postpone(call, MILLISECONDS.toNanos(1L << detours), Failures.ofReply(node, error));
  }

  /** Takes the first answer to each survey, unless a later survey has been answered. */
  private void adopt(SlotMap fresh) {
    SlotMap old;
    synchronized (this) {
      old = map;
      if (old.survey >= fresh.survey) {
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

  private static HostAndPort next(List<HostAndPort> addresses, AtomicInteger turn) {
    return addresses.get(Math.floorMod(turn.getAndIncrement(), addresses.size()));
  }

  private static AtomicInteger randomTurn() {
    return new AtomicInteger(ThreadLocalRandom.current().nextInt(1 << 16));
  }
}
