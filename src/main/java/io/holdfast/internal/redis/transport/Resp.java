package io.holdfast.internal.redis.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/** Conversions to the arguments of commands, and from replies as Jedis reads them in RESP2. */
public final class Resp {
  private Resp() {}

  public static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  public static byte[] bytes(long number) {
    return bytes(Long.toString(number));
  }

  public static byte[] bytes(boolean flag) {
    return new byte[] {(byte) (flag ? '1' : '0')};
  }

  public static byte[][] words(String... words) {
    byte[][] encoded = new byte[words.length][];
    for (int i = 0; i < words.length; i++) {
      encoded[i] = bytes(words[i]);
    }
    return encoded;
  }

  public static String text(Object reply) {
    return new String((byte[]) reply, UTF_8);
  }

  public static long number(Object reply) {
    return (Long) reply;
  }

  public static List<?> list(Object reply) {
    return (List<?>) reply;
  }
}
