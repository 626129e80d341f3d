package io.holdfast.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Short forms of the requests that the tests of stores make, all on one name. */
public final class Requests {
  public static final String NAME = "stock";
  public static final Term LEASE = new Term(30_000, false, 0);
  public static final Owner OWNER = new Owner("node", "thread");

  private Requests() {}

  public static Request request(String name, String id, int limit, boolean join) {
    return new Request(name, id, limit, LEASE, OWNER, join, null, false, 0);
  }

  public static CompletableFuture<Answer> tryLock(Store store, String id) {
    return store.acquire(request(NAME, id, Request.EXCLUSIVE, false), Store.Io.CALLER);
  }

  public static CompletableFuture<Answer> join(Store store, String id) {
    return store.acquire(request(NAME, id, Request.EXCLUSIVE, true), Store.Io.CALLER);
  }

  public static CompletableFuture<Boolean> renew(Store store, String id, long token) {
    return store.renew(NAME, id, token, LEASE, OWNER);
  }

  public static CompletableFuture<Boolean> release(Store store, String id) {
    return store.release(new Release(NAME, id, false, 0), Store.Io.CALLER);
  }

  public static List<String> holders(Store store) {
    return done(store.inspect(NAME)).holdings().stream().map(Snapshot.Holding::id).toList();
  }

  /** The result of an operation that must have ended already. */
  public static <T> T done(CompletableFuture<T> operation) {
    assertThat(operation).isCompleted();
    return operation.join();
  }

  public static StoreException failure(CompletableFuture<?> operation) {
    assertThat(operation).isCompletedExceptionally();
    return operation.handle((unused, failure) -> StoreException.of(failure)).join();
  }

  public static long token(CompletableFuture<Answer> acquire) {
    assertThat(done(acquire)).isInstanceOf(Answer.Granted.class);
    return ((Answer.Granted) acquire.join()).token();
  }

  public static long ticket(CompletableFuture<Answer> acquire) {
    assertThat(done(acquire)).isInstanceOf(Answer.Queued.class);
    return ((Answer.Queued) acquire.join()).ticket();
  }
}
