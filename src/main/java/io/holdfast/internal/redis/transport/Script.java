package io.holdfast.internal.redis.transport;

/** A Lua script that a {@link Call} can run. */
public interface Script {
  /** The text for {@code EVAL}. */
  byte[] source();

  /** The name for {@code EVALSHA}. */
  byte[] digest();
}
