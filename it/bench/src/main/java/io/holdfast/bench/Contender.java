package io.holdfast.bench;

/** A library under measurement. */
enum Contender {
  HOLDFAST("Holdfast"),
  REDISSON("Redisson"),
  SPRING("Spring"),
  BARE("SET NX + DEL");

  final String title;

  Contender(String title) {
    this.title = title;
  }

  /** Sets the library up as one application node would, for this many locking threads. */
  Client connect(Address address, int threads) {
    return switch (this) {
      case HOLDFAST -> new HoldfastLocks(address);
      case REDISSON -> new RedissonLocks(address);
      case SPRING -> new SpringLocks(address, threads);
      case BARE -> new BareLocks(address);
    };
  }
}
