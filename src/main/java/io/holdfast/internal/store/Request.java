package io.holdfast.internal.store;

import org.jspecify.annotations.Nullable;

/**
 * One request for a lock of any kind.
 *
 * @param id {@code <client>:<number>}, never used again once released
 * @param limit {@link #EXCLUSIVE}, {@link #SHARED}, or a semaphore's count of permits
 * @param join whether to wait in the queue if the lock is taken; if not, the id leaves the queue
 * @param downgradeOf for a downgrade, the exclusive hold that lets this reader pass the queue
 * @param mixesCounts whether a semaphore may join holders that have another count
 * @param stamp the client's own clock when it sent the request, which the store only echoes
 * @param after if given, the answer is "busy" unless that request holds its lock by now
 */
public record Request(
    String name,
    String id,
    int limit,
    Term term,
    Owner owner,
    boolean join,
    @Nullable String downgradeOf,
    boolean mixesCounts,
    long stamp,
    @Nullable Earlier after) {
  /** The limit of a lock that has one holder. */
  public static final int EXCLUSIVE = 1;

  /** The limit of a read lock, which has any number of holders. */
  public static final int SHARED = 0;

  /** The request for the previous member of a multi-lock, which has been sent but not answered. */
  public record Earlier(String name, String id) {}

  /** A request that depends on no other. */
  public Request(
      String name,
      String id,
      int limit,
      Term term,
      Owner owner,
      boolean join,
      @Nullable String downgradeOf,
      boolean mixesCounts,
      long stamp) {
    this(name, id, limit, term, owner, join, downgradeOf, mixesCounts, stamp, null);
  }
}
