package io.holdfast.internal.redis.scripts;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.internal.redis.transport.Resp;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * The names of keys and channels.
 *
 * <p>The lock {@code n} is at {@code <prefix>n}. Each hash slot has one token counter, at {@code
 * <prefix>\xFFtoken:<i>} with the smallest number that puts the key into that slot. The byte 0xFF
 * does not occur in UTF-8, so no lock's name can lead to a counter.
 */
public final class Keys {
  static final int SLOTS = 16384;

  /** The CRC of each single byte, from which that of a longer key follows byte by byte. */
  private static final int[] CRC = new int[256];

  static {
    for (int i = 0; i < CRC.length; i++) {
      CRC[i] = JedisClusterCRC16.getCRC16(new byte[] {(byte) i});
    }
  }

  private final String prefix;
  private final byte[] prefixBytes;
  private final byte[] counterStem;
  private final boolean tagged;

  /** For each slot, one more than its counter's number. An entry is written once, from zero. */
  private final int[] numbers = new int[SLOTS];

  private int decadesTried;

  public Keys(String prefix) {
    this.prefix = prefix;
    prefixBytes = Resp.bytes(prefix);
    counterStem = own("token:");
    int open = prefix.indexOf('{');
    tagged = open >= 0 && prefix.indexOf('}', open) > open + 1;
  }

  public byte[] lock(String name) {
    return join(prefixBytes, Resp.bytes(name));
  }

  /** The name of the lock at a key that starts with the prefix, or null if no name leads there. */
  public @Nullable String name(byte[] key) {
    String name = new String(key, prefixBytes.length, key.length - prefixBytes.length, UTF_8);
    return Arrays.equals(lock(name), key) ? name : null;
  }

  public static int slot(byte[] key) {
    return JedisClusterCRC16.getSlot(key);
  }

  public byte[] counter(int slot) {
    int known = tagged ? 1 : numbers[slot];
    return join(counterStem, Resp.bytes((known > 0 ? known : search(slot)) - 1));
  }

  /** Where the reports for deadlock detection are. */
  public byte[] reports() {
    return own("waits");
  }

  public String channel(String client) {
    return prefix + "client:" + client;
  }

  /** A pattern for {@code SCAN} that matches the locks whose names start with this plain text. */
  public byte[] pattern(String namePrefix) {
    ByteArrayOutputStream pattern = new ByteArrayOutputStream();
    for (byte b : lock(namePrefix)) {
      if ("*?[]\\".indexOf(b) >= 0) {
        pattern.write('\\');
      }
      pattern.write(b);
    }
    pattern.write('*');
    return pattern.toByteArray();
  }

  /** A key that is not a lock's. */
  private byte[] own(String name) {
    return join(join(prefixBytes, new byte[] {(byte) 0xFF}), Resp.bytes(name));
  }

  /** Counts on from where the last search stopped, ten numbers with the same stem at a time. */
  private synchronized int search(int slot) {
    int stem = JedisClusterCRC16.getCRC16(counterStem);
    for (; numbers[slot] == 0; decadesTried++) {
      int decade = withDigits(stem, decadesTried);
      for (int digit = 0; digit < 10; digit++) {
        int hit = withDigit(decade, digit) % SLOTS;
        if (numbers[hit] == 0) {
          numbers[hit] = decadesTried * 10 + digit + 1;
        }
      }
    }
    return numbers[slot];
  }

  private static int withDigits(int crc, int number) {
    return number == 0 ? crc : withDigit(withDigits(crc, number / 10), number % 10);
  }

  private static int withDigit(int crc, int digit) {
    return ((crc << 8) ^ CRC[(crc >>> 8) ^ ('0' + digit)]) & 0xFFFF;
  }

  private static byte[] join(byte[] head, byte[] tail) {
    byte[] joined = Arrays.copyOf(head, head.length + tail.length);
    System.arraycopy(tail, 0, joined, head.length, tail.length);
    return joined;
  }
}
