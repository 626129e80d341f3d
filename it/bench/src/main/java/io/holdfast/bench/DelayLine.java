package io.holdfast.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * A TCP relay that holds every request back for a fixed time, as a long wire would: bytes sent
 * meanwhile travel behind it and wait no longer. Two threads serve all connections, so that a
 * client with many connections pays for no more threads than a client with few.
 */
final class DelayLine implements AutoCloseable {
  /** Where the bytes read from a channel go. */
  private record Route(SocketChannel to, boolean delayed) {}

  /** Bytes on their way. An empty parcel closes the connection. */
  private record Parcel(SocketChannel to, ByteBuffer bytes, long due) {}

  private final InetSocketAddress target;
  private final long delayNanos;
  private final Selector selector = Selector.open();
  private final ServerSocketChannel listener = ServerSocketChannel.open();
  private final BlockingQueue<Parcel> parcels = new LinkedBlockingQueue<>();
  private final Thread reader = new Thread(this::read, "delay-reader");
  private final Thread writer = new Thread(this::write, "delay-writer");
  private volatile boolean closed;

  DelayLine(int targetPort, Duration delay) throws IOException {
    target = new InetSocketAddress(InetAddress.getLoopbackAddress(), targetPort);
    delayNanos = delay.toNanos();
    listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1024);
    listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
    reader.start();
    writer.start();
  }

  int port() {
    return listener.socket().getLocalPort();
  }

  private void read() {
    ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 16);
    try (selector) {
      while (!closed) {
        selector.select();
        for (SelectionKey key : selector.selectedKeys()) {
          if (key.attachment() instanceof Route route) {
            forward(key, route, buffer);
          } else {
            accept();
          }
        }
        selector.selectedKeys().clear();
      }
      for (SelectionKey key : selector.keys()) {
        key.channel().close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void accept() throws IOException {
    SocketChannel client = listener.accept();
    if (client != null) {
      SocketChannel server = SocketChannel.open(target);
      watch(client, new Route(server, true));
      watch(server, new Route(client, false));
    }
  }

  private void watch(SocketChannel channel, Route route) throws IOException {
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, route);
  }

  private void forward(SelectionKey key, Route route, ByteBuffer buffer) throws IOException {
    int count;
    try {
      count = ((SocketChannel) key.channel()).read(buffer.clear());
    } catch (IOException reset) {
      count = -1;
    }
    if (count == 0) {
      return;
    }
    if (count < 0) {
      key.channel().close();
    }
    buffer.flip();
    if (route.delayed()) {
      ByteBuffer copy = ByteBuffer.allocate(buffer.remaining()).put(buffer).flip();
      parcels.add(new Parcel(route.to(), copy, System.nanoTime() + delayNanos));
    } else {
      deliver(route.to(), buffer);
    }
  }

  private void write() {
    try {
      while (true) {
        Parcel parcel = parcels.take();
        for (long left; (left = parcel.due() - System.nanoTime()) > 0; ) {
          LockSupport.parkNanos(left);
        }
        deliver(parcel.to(), parcel.bytes());
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void deliver(SocketChannel to, ByteBuffer bytes) throws IOException {
    if (!bytes.hasRemaining()) {
      to.close();
    }
    try {
      while (bytes.hasRemaining()) {
        to.write(bytes);
      }
    } catch (IOException gone) {
      to.close();
    }
  }

  @Override
  public void close() {
    closed = true;
    selector.wakeup();
    writer.interrupt();
  }
}
