package io.holdfast.internal.cli.doctor;

import static io.holdfast.internal.cli.doctor.Finding.Check.CONNECTION;
import static io.holdfast.internal.cli.doctor.Finding.Check.LOCK;
import static java.util.Objects.requireNonNull;

import io.holdfast.internal.cli.doctor.Finding.Check;
import io.holdfast.internal.cli.doctor.Finding.Level;
import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.config.Endpoint;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.config.Topology;
import io.holdfast.internal.engine.DefaultLockManager;
import io.holdfast.internal.redis.topology.Router;
import io.holdfast.internal.redis.transport.Dialer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import redis.clients.jedis.HostAndPort;

/**
 * Runs every check on every server that keeps locks, and then tries a lock.
 *
 * <p>The servers are the primaries of a Cluster, the sentinels' primary, or all of Redlock's.
 * Nothing is left behind but a token counter. The levels of findings are:
 *
 * <ul>
 *   <li>Unreachable: a primary, or half of Redlock's servers, cannot be reached.
 *   <li>Problem: any eviction policy but {@code noeviction}; the wrong topology; a Redis that is
 *       full, read-only or older than 6.2, denies a needed command, or has fewer replicas than
 *       {@code replica-acks}.
 *   <li>Warning: no synced append-only file; replicas that do not confirm grants, or none to fail
 *       over to; memory 90% full; no pub/sub or {@code SCAN}; a round trip of 20 ms, or one too
 *       long for the lease or timeout; a Redlock server that is away.
 *   <li>Unknown: what neither {@code INFO} nor {@code CONFIG GET} tells.
 * </ul>
 */
public final class Doctor {
  private static final int SERVERS_AT_ONCE = 32;
  private static final Finding NOT_TRIED =
      LOCK.unknown("Not tried, because of the findings below", "");

  private final DefaultLockManager manager;
  private final Settings settings;
  private final Map<Primary, List<Finding>> findings = new LinkedHashMap<>();

  private Doctor(DefaultLockManager manager) {
    this.manager = manager;
    settings = manager.settings();
  }

  /** The findings by the address of their server. */
  public static Map<String, List<Finding>> examine(DefaultLockManager manager)
      throws InterruptedException {
    List<Router> routers = routers(manager.settings());
    try {
      routers.forEach(router -> router.start(() -> {}));
      return new Doctor(manager).examine(routers);
    } finally {
      routers.forEach(Router::close);
    }
  }

  /** One for each server of Redlock, or else one for all. */
  private static List<Router> routers(Settings settings) {
    List<List<Endpoint>> stores =
        settings.topology() == Topology.REDLOCK
            ? settings.endpoints().stream().map(List::of).toList()
            : List.of(settings.endpoints());
    return stores.stream()
        .map(urls -> Router.create(settings, urls, new Dialer(settings, urls.get(0), null, null)))
        .toList();
  }

  private Map<String, List<Finding>> examine(List<Router> routers) throws InterruptedException {
    List<Primary> servers = new ArrayList<>();
    for (Router router : routers) {
      Reply discovery = Reply.await(router.discovered());
      if (discovery.failed()) {
        return Map.of(manager.address(), List.of(unreachable(discovery)));
      }
      router.primaries().stream()
          .sorted(Comparator.comparing(HostAndPort::toString))
          .forEach(address -> servers.add(new Primary(settings, router, address)));
    }
    checkAll(servers);
    if (settings.topology() == Topology.REDLOCK) {
      tryMajority(servers);
    } else {
      tryEach(servers);
    }
    Map<String, List<Finding>> byAddress = new LinkedHashMap<>();
    findings.forEach((server, found) -> byAddress.put(server.address.toString(), found));
    return byAddress;
  }

  private void checkAll(List<Primary> servers) throws InterruptedException {
    ExecutorService pool = Executors.newFixedThreadPool(SERVERS_AT_ONCE);
    try {
      List<CompletableFuture<List<Finding>>> checks =
          servers.stream()
              .map(server -> CompletableFuture.supplyAsync(() -> check(server), pool))
              .toList();
      for (int i = 0; i < servers.size(); i++) {
        findings.put(servers.get(i), new ArrayList<>(Futures.awaitInterruptibly(checks.get(i))));
      }
    } finally {
      pool.shutdownNow();
    }
  }

  private List<Finding> check(Primary server) {
    Reply ping = server.ask("PING");
    if (ping.said().startsWith("MISCONF")) {
      // A Redis that cannot save refuses the PING with which every connection starts.
      return List.of(CommandChecks.cannotSave(ping.said()));
    } else if (ping.failed() && !(ping.isDenied() && server.wasReached())) {
      return List.of(unreachable(ping));
    }
    Facts facts = new Facts(server, server.ask("INFO"));
    ServerChecks checks = new ServerChecks(server, facts);
    Optional<Finding> topology = checks.wrongTopology();
    List<Finding> found = new ArrayList<>(topology.stream().toList());
    if (found.stream().anyMatch(Finding::preventsLocking)) {
      return found;
    }
    server.lockName.ifPresent(name -> found.addAll(CommandChecks.run(server, facts, name)));
    // A Redis that is full already has been reported as refusing writes.
    if (found.stream().noneMatch(finding -> finding.check() == Check.WRITES)) {
      checks.memory().ifPresent(found::add);
    }
    found.addAll(List.of(checks.version(), checks.eviction(), checks.persistence()));
    found.addAll(List.of(checks.replicas(), WakeupCheck.run(server), RoundTripCheck.run(server)));
    return found;
  }

  private void tryEach(List<Primary> servers) throws InterruptedException {
    List<Primary> fit = new ArrayList<>();
    for (Primary server : servers) {
      if (canLock(server)) {
        fit.add(server);
      } else if (!isUnreachable(server)) {
        findingsOf(server).add(NOT_TRIED);
      }
    }
    if (fit.isEmpty()) {
      return;
    }
    try (Trial trial = new Trial(manager)) {
      for (Primary server : fit) {
        if (server.lockName.isPresent()) {
          String name = server.lockName.get();
          findingsOf(server).add(trial.run(name));
          if (settings.redissonTokens()) {
            // Redisson has a counter for each name, which would stay for good.
            server.ask("DEL", "redisson_lock_token:" + settings.prefix() + name);
          }
        }
      }
    }
  }

  /** Under Redlock, all servers share one lock, and a minority may be away. */
  private void tryMajority(List<Primary> servers) throws InterruptedException {
    List<Primary> away = servers.stream().filter(this::isUnreachable).toList();
    List<Primary> fit = servers.stream().filter(this::canLock).toList();
    if (2 * away.size() >= servers.size()) {
      return;
    }
    for (Primary server : away) {
      findingsOf(server)
          .replaceAll(
              down ->
                  CONNECTION.warning(
                      down.message() + ". A majority still answers, but with less to spare",
                      "Bring it back. If it has lost its data, wait for the longest lease first"));
    }
    if (2 * fit.size() <= servers.size()) {
      servers.forEach(server -> findingsOf(server).add(NOT_TRIED));
      return;
    }
    try (Trial trial = new Trial(manager)) {
      Finding result = trial.run(fit.get(0).lockName.orElseThrow());
      fit.forEach(server -> findingsOf(server).add(result));
    }
  }

  private boolean canLock(Primary server) {
    return findingsOf(server).stream().noneMatch(Finding::preventsLocking);
  }

  private boolean isUnreachable(Primary server) {
    return findingsOf(server).stream().anyMatch(finding -> finding.level() == Level.UNREACHABLE);
  }

  private List<Finding> findingsOf(Primary server) {
    return requireNonNull(findings.get(server));
  }

  /** The library's message already ends with the setting to check. */
  private Finding unreachable(Reply reply) {
    return new Finding(
        CONNECTION, Level.UNREACHABLE, settings.withOwnKeys(reply.error()), "", List.of());
  }
}
