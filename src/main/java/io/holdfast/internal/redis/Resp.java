package io.holdfast.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/** Conversions to the arguments of commands, and from replies as Jedis reads them in RESP2. */
final class Resp {
  private Resp() {}

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  static byte[] bytes(long number) {
    return bytes(Long.toString(number));
  }

  static byte[] bytes(boolean flag) {
    return new byte[] {(byte) (flag ? '1' : '0')};
  }

  static byte[][] words(String... words) {
    byte[][] encoded = new byte[words.length][];
    for (int i = 0; i < words.length; i++) {
      encoded[i] = bytes(words[i]);
    }
    return encoded;
  }

  static String text(Object reply) {
    return new String((byte[]) reply, UTF_8);
  }

  static long number(Object reply) {
    return (Long) reply;
  }

  static List<?> list(Object reply) {
    return (List<?>) reply;
  }
}
