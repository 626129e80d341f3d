package io.holdfast.bench;

import java.util.concurrent.locks.Lock;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One library's connection to Redis, standing for one application node. */
interface Client extends AutoCloseable {
  /** The kinds of lock that are measured. */
  enum Kind {
    PLAIN,
    FAIR,
    READ,
    MULTI
  }

  /** One thread's way to take and release a lock. */
  record Mutex(Runnable lock, Runnable unlock) {
    static Mutex of(Lock lock) {
      return new Mutex(lock::lock, lock::unlock);
    }
  }

  Mutex mutex(Kind kind, String name);

  @Override
  void close();

  /** The names in the multi-lock called {@code name}. */
  static Stream<String> members(String name) {
    return IntStream.range(0, 10).mapToObj(i -> name + ":" + i);
  }
}
