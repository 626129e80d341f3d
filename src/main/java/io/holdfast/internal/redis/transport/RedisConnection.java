package io.holdfast.internal.redis.transport;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.PushConsumerChain;
import redis.clients.jedis.PushConsumerChainImpl;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.IOUtils;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.RedisOutputStream;

/**
 * One connection, which is never opened a second time.
 *
 * <p>One thread may write while another reads. Neither has a timeout: whoever keeps the deadline
 * calls {@link #abort}, which also ends a blocked write, a connect and a TLS handshake.
 */
final class RedisConnection {
  /** Redis's nil reply. */
  static final Object NIL = new Object();

  private static final int BUFFER_BYTES = 32 * 1024;
  private static final PushConsumerChain NO_PUSHES = PushConsumerChainImpl.of();
  private static final byte[] EVAL = Resp.bytes("EVAL");
  private static final byte[] EVALSHA = Resp.bytes("EVALSHA");

  private final Set<Script> scriptsSent = new HashSet<>();
  private @Nullable Socket socket;
  private volatile boolean aborted;
  private volatile boolean expired;
  private volatile String server;
  private volatile @Nullable Target target;
  private volatile ServerAddress.@Nullable Pin pin;
  private volatile @Nullable String waitingFor;
  private @Nullable RedisInputStream in;
  private @Nullable RedisOutputStream out;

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

  /** Starts to talk through the connected socket's streams, or those of a TLS socket above it. */
  void attach(InputStream input, OutputStream output) {
    in = new RedisInputStream(input, BUFFER_BYTES);
    out = new RedisOutputStream(output, BUFFER_BYTES);
  }

  void write(byte[][] command) throws IOException {
    begin(command.length);
    for (byte[] word : command) {
      word(word);
    }
  }

  /** Writes a script's call: with its text the first time or if asked to, else by its digest. */
  void write(Script script, boolean inFull, byte[][] keys, byte[][] arguments) throws IOException {
    boolean full = scriptsSent.add(script) || inFull;
    begin(3 + keys.length + arguments.length);
    word(full ? EVAL : EVALSHA);
    word(full ? script.source() : script.digest());
    word(Resp.bytes(keys.length));
    for (byte[] key : keys) {
      word(key);
    }
    for (byte[] argument : arguments) {
      word(argument);
    }
  }

  void flush() throws IOException {
    requireNonNull(out).flush();
  }

  /** The next reply. An error reply is returned, as a {@link JedisDataException}. */
  Object read() {
    if (aborted) {
      // What is buffered may begin in the middle of a reply.
      throw new JedisConnectionException("Socket closed");
    }
    try {
      Object reply = Protocol.read(requireNonNull(in), NO_PUSHES);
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

  private void begin(int words) throws IOException {
    RedisOutputStream stream = requireNonNull(out);
    stream.write(Protocol.ASTERISK_BYTE);
    stream.writeIntCrLf(words);
  }

  private void word(byte[] word) throws IOException {
    RedisOutputStream stream = requireNonNull(out);
    stream.write(Protocol.DOLLAR_BYTE);
    stream.writeIntCrLf(word.length);
    stream.write(word);
    stream.writeCrLf();
  }
}
