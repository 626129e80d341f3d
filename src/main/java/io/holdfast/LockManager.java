package io.holdfast;

import io.holdfast.internal.Managers;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Hands out locks by name, and owns the connections and threads behind them. One manager serves a
 * whole application from any number of threads. In a CDI container, inject it; elsewhere, {@link
 * #create(String) create} it and close it at exit.
 *
 * <p>A name is any well-formed, non-blank text of up to 1,024 UTF-8 bytes; anything else is an
 * {@link IllegalArgumentException}. The {@code get…} methods are cheap and do not contact Redis, so
 * there is no need to keep what they return.
 *
 * <p>For one name, {@link #getLock}, {@link #getFairLock}, the write side of {@link
 * #getReadWriteLock} and a {@linkplain #getSemaphore semaphore} of one permit are the same lock.
 *
 * <h2>Threads</h2>
 *
 * <ul>
 *   <li>{@code holdfast-watchdog} times renewals and deadlines.
 *   <li>{@code holdfast-callback} threads run {@link Hold#onLost} callbacks, {@link LockLost}
 *       observers and asynchronous continuations. There are two at first. More are added while
 *       callbacks block, with no limit, and each ends after 30 s without work. Callbacks that keep
 *       the processors busy get about four threads for each processor, so that renewal is not
 *       starved. They count as blocked if other processes leave them under a quarter of the
 *       processors.
 *   <li>Separate threads of the same name write logs and metrics. If a log handler or meter is
 *       stuck, up to 100,000 entries queue up and further ones are dropped.
 *   <li>{@code holdfast-leader-<name>} runs a leader's task.
 *   <li>{@code holdfast-redis-…} threads serve one connection, DNS look-up or login each.
 * </ul>
 *
 * <p>On Payara and WildFly, all but the Redis threads come from the default {@code
 * ManagedThreadFactory}. The Redis threads, and all threads on Quarkus, are daemons.
 *
 * <h2>Connections</h2>
 *
 * <p>Each connection is opened when it is first needed:
 *
 * <ul>
 *   <li>For commands, one to each primary. It is closed after 50 s without use, unless there is a
 *       {@link ForLocks} bean; it is then kept, and pinged before its next use.
 *   <li>For renewals, one to each primary, and one more for each halving of the lease that some
 *       lock uses. A renewal that gets no answer within a quarter of {@code holdfast.lease}, or a
 *       sixth to a third of a lock's own shorter lease, is retried on a new connection.
 *   <li>With {@code holdfast.replica-acks}, one to each primary for acquisitions. One {@code WAIT}
 *       follows each batch of commands, and gives the replicas a third of {@code holdfast.timeout},
 *       or for renewals at most a twelfth of the lease. Handing a lock to a waiter takes one more
 *       round trip. A release succeeds without acknowledgements.
 *   <li>For {@link #list} and the eviction check at start-up, one to each primary, closed after
 *       use.
 *   <li>For pub/sub, one, or under Redlock one to each server. It is pinged every second and
 *       replaced after about three seconds of silence. Waiters poll meanwhile. If pub/sub is
 *       denied, it is tried again every 30 s.
 *   <li>With Sentinel, one to each sentinel, and one for their announcements.
 * </ul>
 *
 * <p>A wrong certificate or password fails a call at once, however long it was willing to wait. A
 * general {@code ERR} at login is retried, because services that check tokens return it during
 * their own outages.
 *
 * <p>All connections for one host name and port go to one address, and the name is looked up every
 * second. They all move when the name has not listed that address for 6 s, or when the address
 * fails and another of the name's addresses answers. A move closes the old connections, so it is an
 * outage for as long as new ones cannot be opened.
 *
 * <p>From a {@link ForLocks} bean, the manager uses:
 *
 * <ul>
 *   <li>The credentials provider, at each new connection. An open connection does not log in again;
 *       it is replaced when the server closes it or answers {@code NOAUTH}. If a call of the
 *       provider stalls, further calls are tried on other threads after doubling pauses, so
 *       recovery can take as long again as the stall. A call that has been stuck for 30 s is
 *       interrupted at the next try. {@link #close} interrupts such calls and waits a second; one
 *       that ignores this keeps its daemon thread until it returns.
 *   <li>The {@code AuthXManager}, which is started for the first connection and stopped on closing.
 *       With each new token, open connections log in again and the pub/sub connection is replaced.
 *   <li>The {@code SslOptions} or {@code SSLSocketFactory}. Host names are verified unless the
 *       {@code SslOptions} or a {@code HostnameVerifier} decides otherwise.
 *   <li>The {@code HostAndPortMapper}, which is asked every second with the look-up.
 * </ul>
 */
public interface LockManager extends AutoCloseable {

  /**
   * Creates a manager with default settings. It needs no Jakarta or MicroProfile jar, and succeeds
   * even while Redis is down.
   *
   * @param url {@code redis://host:port}, {@code rediss://…} for TLS, or {@code memory:} in tests
   * @throws IllegalArgumentException if the URL is malformed
   */
  static LockManager create(String url) {
    return create(Collections.singletonMap("holdfast.url", url));
  }

  /**
   * Creates a manager as {@link #create(String)} does, from any number of settings. It ignores
   * {@code holdfast.managers.*}. The rules below also hold for settings in a container.
   *
   * <p><b>Values.</b> Durations are written {@code 500ms}, {@code 2 min}, {@code 1.5h}, {@code
   * 1m30s} or {@code PT30S}; a bare number other than 0 is refused. Keywords and durations ignore
   * case. Switches also take {@code yes}, {@code on} and {@code 1}, or {@code no}, {@code off} and
   * {@code 0}. Spaces and quotes around a value are dropped, except that a password loses only a
   * final line end. In a container, a reference to a missing property is an error.
   *
   * <p><b>Ranges.</b> {@code lease} is at least 100 ms and {@code timeout} at least 10 ms. Both,
   * and {@code shutdown.grace}, are at most 24 h. {@code replica-acks} is at most 100, {@code
   * prefix} and {@code node} have at most 256 bytes, and a TLS file at most 10 MB. Convert a
   * private key to unencrypted PKCS#8 with {@code openssl pkcs8 -topk8 -nocrypt}; it may share a
   * file with its certificate.
   *
   * <p><b>URLs.</b> {@code valkey://} and {@code valkeys://} mean {@code redis://} and {@code
   * rediss://}. Also accepted are {@code redis://password@host}, {@code redis://[::1]:6379}, and
   * several hosts that share the rest of a URL, as in {@code redis://:password@a:7000,b:7000}. The
   * query options {@code ssl}, {@code db}, {@code username} and {@code password} are read, and
   * unknown ones are ignored with a warning. With {@code memory:}, credentials, {@code sentinel.*}
   * and {@code tls.*} are ignored.
   *
   * <p><b>Conflicts.</b> These are refused:
   *
   * <ul>
   *   <li>several servers with {@code standalone}, or any other topology with {@code memory:};
   *   <li>a database other than 0 with {@code cluster};
   *   <li>Sentinel or Cluster URLs that disagree on TLS, credentials or database;
   *   <li>{@code redlock} with fewer than three servers, a server listed twice, {@code
   *       replica-acks} or {@code redisson.interop};
   *   <li>{@code sentinel.*} with another topology, or {@code tls.*} with no {@code rediss://} URL;
   *   <li>{@code tls.certificate} with {@code tls.key-store}, or only one of {@code
   *       tls.certificate} and {@code tls.key};
   *   <li>a user name without a password, unless it is {@code default};
   *   <li>{@code redisson.tokens} without {@code redisson.interop}.
   * </ul>
   *
   * @param settings values by their full keys, such as {@code holdfast.url} and {@code
   *     holdfast.lease}
   * @throws IllegalArgumentException if a setting is missing or bad; the message lists every
   *     problem under its key, and never shows a password
   * @throws IllegalStateException if the Jedis on the class path is incompatible
   */
  static LockManager create(Map<String, String> settings) {
    return Managers.create(settings);
  }

  /** Returns the exclusive lock of this name. It starves no waiter, but promises no order. */
  DistributedLock getLock(String name);

  /**
   * Returns the same lock as {@link #getLock}, since every lock has fencing tokens. The method
   * exists to ease a move from Redisson.
   */
  DistributedLock getFencedLock(String name);

  /**
   * Returns the exclusive lock of this name, taken first come, first served across JVMs. A waiter
   * whose JVM cannot reach Redis for some seconds, or is paused that long, rejoins the queue at the
   * back.
   *
   * @throws UnsupportedOperationException under Redlock
   */
  DistributedLock getFairLock(String name);

  /** Returns the lock of this name as a pair: many readers, or one writer. */
  DistributedReadWriteLock getReadWriteLock(String name);

  /**
   * Returns a lock that up to {@code permits} owners hold at once, each with a lease and a token of
   * its own. Re-entry takes no further permit. Acquiring it while the name is in use as another
   * kind of lock, or with another count, throws {@link IllegalStateException}. To change a count
   * while it is in use, set {@code holdfast.semaphore.mixed-counts} on every node first.
   *
   * @throws IllegalArgumentException if {@code permits} is less than one
   * @throws UnsupportedOperationException under Redlock or {@code holdfast.redisson.interop}
   */
  DistributedLock getSemaphore(String name, int permits);

  /**
   * Returns a lock that is held when all the named locks are. Members are taken in one global
   * order, so callers that hold nothing else cannot deadlock. Duplicates are removed, and losing
   * one member loses the hold.
   *
   * <p>Up to 100 free members on one Redis server are taken in one round trip, and released in
   * another. Members are taken one by one if they are in different slots of a cluster, belong to
   * different managers, are in use by other callers of this manager, or use Redlock or Redisson
   * interop. After 16 free members in a row, the call tries as many again at once, and gives back
   * those that follow a busy one. Another caller's {@code tryLock()} can find such a member taken
   * for that moment.
   *
   * @throws IllegalArgumentException unless there are 1 to 1,000 members
   */
  DistributedLock getMultiLock(String... names);

  /** Returns a multi-lock as {@link #getMultiLock(String...)} does, for a collection of names. */
  DistributedLock getMultiLock(Collection<String> names);

  /**
   * Returns a multi-lock as {@link #getMultiLock(String...)} does, for locks of any kind, which may
   * belong to other managers. Members are identified by manager and name, and a write lock subsumes
   * the read lock of its name.
   */
  DistributedLock getMultiLock(DistributedLock... locks);

  /**
   * Stands for election, and returns at once. While this manager holds the fair lock of this name,
   * the task runs on a thread of its own. The lease is the shorter of 10 s and {@code
   * holdfast.lease}. It is renewed, and {@code holdfast.max-hold} does not apply. Under Redlock,
   * candidates are elected in no particular order.
   *
   * @throws LockUnavailableException if the manager is closed, or its shutdown has begun
   */
  default Leadership lead(String name, Leadership.Task task) {
    throw new UnsupportedOperationException(getClass().getName() + " does not implement lead");
  }

  /**
   * Stands for election as {@link #lead(String, Leadership.Task)} does, with another lease. The
   * lease is how long a crashed leader goes without a successor.
   *
   * @throws IllegalArgumentException if the lease is shorter than 100 ms
   */
  default Leadership lead(String name, Duration lease, Leadership.Task task) {
    throw new UnsupportedOperationException(getClass().getName() + " does not implement lead");
  }

  /**
   * Returns the hold of the innermost {@link Locked} call on this thread. In an asynchronous
   * method, call this in the method's body and keep the result for the later stages.
   *
   * @throws IllegalStateException if this thread is in no such call
   */
  Hold currentHold();

  /**
   * Describes the locks in use, in any JVM, whose names start with a prefix. It scans Redis's keys,
   * on every primary of a Cluster, so it is meant for operators rather than for every request.
   *
   * @param namePrefix plain text, not a pattern; empty for all locks
   * @param limit the most locks to return
   * @throws LockUnavailableException if Redis gives no answer in time, or the manager is closed;
   *     its {@code lockName()} is the prefix
   */
  List<LockInfo> list(String namePrefix, int limit);

  /** Tells whether the manager has been closed, and so grants no more locks. */
  boolean isClosed();

  /**
   * Wakes all waiters with {@link LockUnavailableException}, gives holders up to {@code
   * holdfast.shutdown.grace} to finish, and then stops every thread and connection.
   *
   * <p>Locks held by the closing thread, or by a dead one, are released with no wait, unless a
   * {@link Locked} method or a transaction on another thread uses them. A leader is told to stop at
   * once, and its lock is released only when its task returns. Reservations are left as they are. A
   * hold that outlasts the grace is declared lost. It is left to expire and named in a warning,
   * unless its owner releases it or {@code holdfast.shutdown.release-all} is set.
   *
   * <p>After the grace, this waits up to {@code holdfast.timeout} for its releases, or longer while
   * Redis works through a backlog of them. The injected manager refuses this call, because the
   * container owns it.
   *
   * @throws IllegalStateException on the injected manager
   */
  @Override
  void close();
}
