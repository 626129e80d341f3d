package io.holdfast.internal.redis.transport;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.JedisSocketFactory;

/**
 * A connected socket as Jedis gets to see it. It hides two things to which Jedis reacts in ways
 * that are unsafe here:
 *
 * <ul>
 *   <li>It never looks closed. Jedis would open another socket, and send on it without a login.
 *   <li>A write that fails is reported at the next flush. Jedis would otherwise look for an error
 *       message in the input, and take bytes out of a reply that another thread is reading.
 * </ul>
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // These answers never change.
final class JedisSocket extends Socket implements JedisSocketFactory {
  private final InputStream input;
  private final OutputStream output;

  JedisSocket(InputStream input, OutputStream output) {
    this.input = input;
    this.output = new FailingAtFlush(output);
  }

  @Override
  public Socket createSocket() {
    return this;
  }

  @Override
  public InputStream getInputStream() {
    return input;
  }

  @Override
  public OutputStream getOutputStream() {
    return output;
  }

  @Override
  public int getSoTimeout() {
    return 0;
  }

  @Override
  public boolean isBound() {
    return true;
  }

  @Override
  public boolean isConnected() {
    return true;
  }

  @Override
  public boolean isClosed() {
    return false;
  }

  private static final class FailingAtFlush extends OutputStream {
    private final OutputStream socket;
    private @Nullable IOException failure;

    FailingAtFlush(OutputStream socket) {
      this.socket = socket;
    }

    @Override
    public void write(int b) {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      try {
        if (failure == null) {
          socket.write(bytes, offset, length);
        }
      } catch (IOException e) {
        failure = e;
      }
    }

    @Override
    public void flush() throws IOException {
      if (failure != null) {
        throw failure;
      }
      socket.flush();
    }
  }
}
