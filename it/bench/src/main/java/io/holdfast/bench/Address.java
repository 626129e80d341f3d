package io.holdfast.bench;

/** Where a client connects: a port on loopback. */
record Address(int port, boolean cluster) {
  static final String HOST = "127.0.0.1";

  String url() {
    return "redis://" + HOST + ":" + port;
  }
}
