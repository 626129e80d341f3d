package io.holdfast.internal.redis.transport;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.HostAndPortMapper;
import redis.clients.jedis.JedisClientConfig;

/**
 * The one address to which all connections for a host name go. If each connection resolved the name
 * for itself, a lock could be granted by one server and renewed at another.
 *
 * <p>The name is looked up every second, on a thread that nothing waits for once there has been an
 * answer. The address in use changes in two cases, and every connection to the old one then becomes
 * {@linkplain RedisConnection#isObsolete obsolete}:
 *
 * <ul>
 *   <li>The name has not listed it for six seconds. One answer without it proves nothing, since a
 *       name may give a store's addresses in turn.
 *   <li>It has failed, and a connection to another of the name's addresses has logged in.
 * </ul>
 *
 * <p>The monitor guards the fields.
 */
final class ServerAddress {
  private static final long LOOK_UP_NANOS = SECONDS.toNanos(1);
  private static final long UNLISTED_NANOS = SECONDS.toNanos(6);

  /** How long a connection that replaces a failed one waits for a fresh answer. */
  private static final long FRESH_ANSWER_NANOS = MILLISECONDS.toNanos(50);

  private static final Pattern IP_ADDRESS = Pattern.compile("[0-9.]+|.*:.*");

  /** One period in which an address is in use. Its connections become obsolete when it ends. */
  static final class Pin {
    private final Target target;
    private volatile boolean obsolete;

    private Pin(Target target) {
      this.target = target;
    }

    boolean isObsolete() {
      return obsolete;
    }
  }

  private final HostAndPort name;
  private final JedisClientConfig config;
  private final BlockingTasks lookUps;
  private final Runnable onMove;

  /** Addresses that failed and have not worked since, the latest last. */
  private final Set<Target> failed = new LinkedHashSet<>();

  private volatile @Nullable Pin pin;
  private volatile boolean everReached;
  private List<Target> listed = List.of();
  private long unlistedSince;

  /** Whether a connection has failed since the last one logged in. */
  private boolean suspect;

  /** False for an IP address that no mapper translates. */
  private boolean canMove = true;

  private long lookUpsStarted;
  private long lastEnded;
  private long lookedUpAt = System.nanoTime() - LOOK_UP_NANOS;
  private @Nullable Throwable lookUpFailure;

  /** {@code onMove} runs, with no lock held, when connections have become obsolete. */
  ServerAddress(HostAndPort name, JedisClientConfig config, IoThreads threads, Runnable onMove) {
    this.name = name;
    this.config = config;
    this.onMove = onMove;
    lookUps = new BlockingTasks(threads, "lookup");
  }

  /** Starts a look-up if one is due, and leaves an address that the name no longer has. */
  void tick(long now) {
    synchronized (this) {
      if (now - lookedUpAt >= LOOK_UP_NANOS) {
        startLookUp();
      }
      if (pin == null || listed.contains(pin.target) || now - unlistedSince < UNLISTED_NANOS) {
        return;
      }
      moveTo(listed.get(0));
    }
    onMove.run();
  }

  /** The addresses to try, in order. May wait for a look-up, until the connection is aborted. */
  synchronized List<Target> candidates(RedisConnection connection) throws InterruptedException {
    if (pin == null || suspect) {
      awaitAnswer(connection);
    }
    Pin current = pin;
    if (current == null) {
      throw lookUpFailure == null || connection.isAborted()
          ? Failures.ofHandshakeTimeout(connection)
          : Failures.ofConnecting(name, lookUpFailure, connection.advice());
    }
    connection.belongTo(current);
    Set<Target> order = new LinkedHashSet<>();
    if (!suspect || listed.contains(current.target)) {
      order.add(current.target);
    }
    order.addAll(listed);
    order.add(current.target);
    order.removeAll(failed);
    order.addAll(failed);
    return new ArrayList<>(order);
  }

  /**
   * The connection has logged in at its target, which becomes the address in use. If that has
   * changed to a different one meanwhile, the connection is obsolete instead.
   */
  void reached(RedisConnection connection) {
    Target target = requireNonNull(connection.target());
    boolean moves;
    everReached = true;
    synchronized (this) {
      Pin current = requireNonNull(pin);
      moves = !target.equals(current.target);
      if (moves && connection.isObsolete()) {
        return;
      }
      connection.belongTo(moves ? moveTo(target) : current);
      failed.remove(target);
      suspect = false;
    }
    if (moves) {
      onMove.run();
    }
  }

  /** Whether any connection has logged in, which shows that the scheme and port are right. */
  boolean wasEverReached() {
    return everReached;
  }

  /** A connection has failed, so the next one prefers what the name lists now. */
  synchronized void markSuspect() {
    suspect = true;
  }

  /** The next connection tries this address last. */
  synchronized void avoid(Target target) {
    suspect = true;
    failed.remove(target);
    failed.add(target);
  }

  /** The name for a message, followed by these addresses unless the name is that very address. */
  String describe(List<Target> targets) {
    String addresses = targets.stream().map(Target::toString).collect(joining(", "));
    return addresses.equals(name.toString()) ? addresses : name + " (" + addresses + ")";
  }

  @Override
  public String toString() {
    Pin current = pin;
    return current == null ? name.toString() : describe(List.of(current.target));
  }

  private Pin moveTo(Target target) {
    if (pin != null) {
      pin.obsolete = true;
    }
    Pin next = new Pin(target);
    pin = next;
    unlistedSince = System.nanoTime();
    return next;
  }

  private void awaitAnswer(RedisConnection connection) throws InterruptedException {
    startLookUp();
    connection.waitFor("the look-up of its address");
    while (lastEnded < lookUpsStarted
        && (pin == null || System.nanoTime() - lookedUpAt < FRESH_ANSWER_NANOS)) {
      if (connection.isAborted()) {
        return;
      }
      wait(Dialer.POLL_MILLIS);
    }
    connection.waitForServer();
  }

  private void startLookUp() {
    long now = System.nanoTime();
    if (!canMove || (lastEnded < lookUpsStarted && now - lookedUpAt < LOOK_UP_NANOS)) {
      return;
    }
    lookedUpAt = now;
    long number = lookUpsStarted + 1;
    if (lookUps.tryStart(() -> lookUp(number), () -> System.nanoTime() - now >= LOOK_UP_NANOS)) {
      lookUpsStarted = number;
    }
  }

  private void lookUp(long number) {
    try {
      HostAndPortMapper mapper = config.getHostAndPortMapper();
      HostAndPort mapped = mapper == null ? null : mapper.getHostAndPort(name);
      HostAndPort to = mapped == null ? name : mapped;
      List<Target> answer =
          Stream.of(InetAddress.getAllByName(to.getHost()))
              .map(ip -> new Target(to.getHost(), new InetSocketAddress(ip, to.getPort())))
              .toList();
      answered(number, answer, mapper != null || !IP_ADDRESS.matcher(name.getHost()).matches());
    } catch (Exception | Error e) {
      unanswered(number, e);
    }
  }

  private synchronized void answered(long number, List<Target> answer, boolean mayChange) {
    // A slow look-up that a later one has overtaken may bring back the old address.
    if (number < lastEnded && pin != null) {
      return;
    }
    Target inUse = (pin != null ? pin : moveTo(answer.get(0))).target;
    if (listed.contains(inUse)) {
      unlistedSince = System.nanoTime();
    }
    listed = answer;
    failed.removeIf(target -> !answer.contains(target) && !target.equals(inUse));
    canMove = mayChange;
    ended(number);
  }

  private synchronized void unanswered(long number, Throwable failure) {
    lookUpFailure = failure;
    ended(number);
  }

  private synchronized void ended(long number) {
    lastEnded = Math.max(lastEnded, number);
    notifyAll();
  }
}
