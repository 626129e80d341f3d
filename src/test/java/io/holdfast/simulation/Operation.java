package io.holdfast.simulation;

import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Term;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * One request to a server.
 *
 * @param lease the id that it is about, or null
 * @param term what an acquire or a renewal asks for, or null
 * @param body runs it on the client's view of the server's table
 */
record Operation<T>(
    Type type, String name, Lease lease, Term term, Function<Server, CompletableFuture<T>> body) {
  enum Type {
    ACQUIRE,
    RENEW,
    RELEASE,
    ADOPT_TOKEN,
    EVICT,
    READ
  }

  Operation(Type type, String name, Lease lease, Function<Server, CompletableFuture<T>> body) {
    this(type, name, lease, null, body);
  }

  /** What the trace calls its subject. */
  String subject() {
    return lease == null ? name : lease.id;
  }
}
