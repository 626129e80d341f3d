package io.holdfast.internal.redis.transport;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.IOUtils;

/**
 * One Jedis {@link Connection} and its socket, which is never opened a second time.
 *
 * <p>One thread may write while another reads. Neither has a timeout: whoever keeps the deadline
 * calls {@link #abort}, which also ends a blocked write, a connect and a TLS handshake.
 */
final class RedisConnection {
  /** Redis's nil reply. */
  static final Object NIL = new Object();

  private static final byte[] EVAL = Resp.bytes("EVAL");
  private static final byte[] EVALSHA = Resp.bytes("EVALSHA");

  private final Set<Script> scriptsSent = ConcurrentHashMap.newKeySet();
  private @Nullable Socket socket;
  private volatile boolean aborted;
  private volatile boolean expired;
  private volatile String server;
  private volatile @Nullable Target target;
  private volatile ServerAddress.@Nullable Pin pin;
  private volatile @Nullable String waitingFor;
  private volatile String advice = "";
  private volatile byte @Nullable [][] accessToken;
  private @Nullable Connection jedis;

  /** {@code server} is what messages call the other end, until {@link #describeAs}. */
  RedisConnection(String server) {
    this.server = server;
  }

  /** Connects, with no time limit if that is 0. After a failure another target may be tried. */
  Socket connect(Target to, int millis) throws IOException {
    Socket attempt = newSocket();
    target = to;
    try {
      attempt.connect(to.socket(), millis);
      return attempt;
    } catch (IOException e) {
      IOUtils.closeQuietly(attempt);
      throw e;
    }
  }

  /** The address that was last dialled. */
  @Nullable Target target() {
    return target;
  }

  void describeAs(String server) {
    this.server = server;
  }

  void belongTo(ServerAddress.Pin pin) {
    this.pin = pin;
  }

  /** Whether the host name now leads to another address, so that nothing more may be sent here. */
  boolean isObsolete() {
    ServerAddress.Pin own = pin;
    return own != null && own.isObsolete();
  }

  /** Notes what the set-up is waiting for, so that a delay is not blamed on the server. */
  void waitFor(String party) {
    waitingFor = party;
  }

  void waitForServer() {
    waitingFor = null;
  }

  /** What the set-up last waited for, or null if that was the server. */
  @Nullable String waitingFor() {
    return waitingFor;
  }

  /** Notes what is probably wrong if the present step of the set-up fails. */
  void advise(String text) {
    advice = text;
  }

  String advice() {
    return advice;
  }

  /** Notes the {@linkplain TokenShare#latest access token} that the server has been sent. */
  void setAccessToken(byte @Nullable [][] auth) {
    accessToken = auth;
  }

  /** Whether the server has not been sent this access token. */
  boolean lacks(byte[][] auth) {
    return auth != accessToken;
  }

  /** Has Jedis log in through the connected socket's streams, or those of a TLS socket above it. */
  void logIn(InputStream input, OutputStream output, Login login) {
    jedis = new Connection(new JedisSocket(input, output), login);
  }

  void write(byte[][] command) {
    send(new CommandArguments(new Word(command[0])), command, 1);
  }

  /** Writes a script's call: with its text the first time or if asked to, else by its digest. */
  void write(Script script, boolean inFull, byte[][] keys, byte[][] arguments) {
    boolean full = scriptsSent.add(script) || inFull;
    CommandArguments command = new CommandArguments(new Word(full ? EVAL : EVALSHA));
    add(command, full ? script.source() : script.digest());
    add(command, Resp.bytes(keys.length));
    for (byte[] key : keys) {
      add(command, key);
    }
    send(command, arguments, 0);
  }

  /** The server has lost this script, so the next call of it is written with its text. */
  void forget(@Nullable Script script) {
    scriptsSent.removeIf(sent -> sent.equals(script));
  }

  void flush() {
    // Jedis's only public way to flush without reading.
    requireNonNull(jedis).getMany(0);
  }

  /** The next reply. An error reply is returned, as a {@link JedisDataException}. */
  Object read() {
    if (aborted) {
      // What is buffered may begin in the middle of a reply.
      throw new JedisConnectionException("Socket closed");
    }
    try {
      Object reply = requireNonNull(jedis).getUnflushedObject();
      return reply == null ? NIL : reply;
    } catch (JedisDataException error) {
      return error;
    }
  }

  /** Closes the connection from any thread, without blocking. */
  synchronized void abort() {
    aborted = true;
    IOUtils.closeQuietly(socket);
  }

  boolean isAborted() {
    return aborted;
  }

  /** Aborts the connection because its time is up, which counts against its address. */
  void expire() {
    expired = true;
    abort();
  }

  boolean isExpired() {
    return expired;
  }

  /** The server's name and the address that was dialled. */
  @Override
  public String toString() {
    return server;
  }

  /**
   * The first option opens the file descriptor. On Java 17 an {@link #abort} at that moment would
   * leave it open, so options are set under the monitor.
   */
  private synchronized Socket newSocket() throws SocketException {
    if (aborted) {
      throw new SocketException("Socket closed");
    }
    socket = new Socket();
    socket.setTcpNoDelay(true);
    socket.setKeepAlive(true);
    // Closing then discards what is unsent, so that it cannot arrive much later.
    socket.setSoLinger(true, 0);
    return socket;
  }

  private void send(CommandArguments command, byte[][] rest, int from) {
    for (int i = from; i < rest.length; i++) {
      add(command, rest[i]);
    }
    requireNonNull(jedis).sendCommand(command);
  }

  private static void add(CommandArguments command, byte[] word) {
    // The overload for Object is in every version of Jedis.
    command.add((Object) new Word(word));
  }

  /** A part of a command. Jedis would copy a bare array. */
  private static final class Word implements ProtocolCommand {
    private final byte[] bytes;

    Word(byte[] bytes) {
      this.bytes = bytes;
    }

    @Override
    public byte[] getRaw() {
      return bytes;
    }
  }
}
