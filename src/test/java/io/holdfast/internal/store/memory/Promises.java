package io.holdfast.internal.store.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.ManualClock;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Snapshot;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.Term;
import java.util.HashMap;
import java.util.Map;

/**
 * What a store has promised its clients about one lock, going only by its answers and messages. It
 * knows nothing of how a store works, so it also catches a fault that both stores share.
 */
final class Promises {
  private static final class Promise {
    long token;
    long until;
    long minHoldUntil;
    boolean fixed;
  }

  private final ManualClock clock;
  private final Map<String, Promise> promises = new HashMap<>();
  private final Map<String, Long> highestWhenQueued = new HashMap<>();
  private long highestToken;

  Promises(ManualClock clock) {
    this.clock = clock;
  }

  /** The token of an id's latest hold, or zero. */
  long token(String id) {
    return promises.containsKey(id) ? promises.get(id).token : 0;
  }

  /** A client that polls learns of its grant late, perhaps after later grants to others. */
  void queuedWithoutMessages(String id) {
    highestWhenQueued.put(id, highestToken);
  }

  void granted(Request request, Answer.Granted grant) {
    begin(request, grant);
  }

  /** Stamps are times on the test's clock. */
  void handed(Request request, Answer.Granted grant, long stamp) {
    begin(request, grant).until =
        stamp + Math.min(request.term().leaseMillis(), Store.SESSION_MILLIS);
  }

  private Promise begin(Request request, Answer.Granted grant) {
    if (token(request.id()) != grant.token()) {
      assertThat(grant.token())
          .as("a new token")
          .isGreaterThan(highestWhenQueued.getOrDefault(request.id(), highestToken));
      assertThat(grant.lastToken()).isBetween(grant.token(), grant.token() + 999);
      highestToken = Math.max(highestToken, grant.lastToken());
      Promise promise = new Promise();
      promise.token = grant.token();
      promises.put(request.id(), promise);
    }
    return promises.get(request.id());
  }

  void termStarted(String id, Term term) {
    Promise promise = promises.get(id);
    if (promise != null && (term.fixed() || !promise.fixed)) {
      long earlier = promise.fixed ? promise.until : 0;
      promise.fixed = term.fixed();
      if (term.atLeastMillis() > 0) {
        promise.minHoldUntil = clock.millis() + term.atLeastMillis();
      }
      promise.until = Math.max(clock.millis() + term.leaseMillis(), promise.minHoldUntil);
      promise.until = Math.max(promise.until, earlier);
    }
  }

  /** Whether the id has been promised more than this term would give it. */
  boolean outlasts(String id, Term term) {
    return promises.containsKey(id) && promises.get(id).until > clock.millis() + term.leaseMillis();
  }

  void adopted(String id, long agreed) {
    promises.get(id).token = agreed;
    highestToken = Math.max(highestToken, agreed);
  }

  void ended(String id, boolean keepsMinHold) {
    Promise promise = promises.get(id);
    if (promise != null) {
      promise.minHoldUntil = keepsMinHold ? promise.minHoldUntil : 0;
      promise.until = promise.minHoldUntil - 1;
    }
  }

  /** Every promised hold is there for as long as was promised, and the holds fit together. */
  void check(Snapshot lock, Map<String, Request> requests) {
    Map<String, Long> remaining = new HashMap<>();
    lock.holdings().forEach(hold -> remaining.put(hold.id(), hold.remaining().toMillis()));
    promises.forEach(
        (id, promise) -> {
          if (promise.until >= clock.millis()) {
            assertThat(remaining.getOrDefault(id, -1L))
                .as("what is left of %s", id)
                .isGreaterThanOrEqualTo(promise.until - clock.millis());
          }
        });
    boolean countsMix = requests.values().stream().anyMatch(Request::mixesCounts);
    int earlierHolders = 0;
    for (Snapshot.Holding hold : lock.holdings()) {
      String id = hold.id();
      int limit = requests.get(id).limit();
      for (String otherId : remaining.keySet()) {
        Request other = requests.get(otherId);
        boolean downgrade =
            id.equals(other.downgradeOf()) || otherId.equals(requests.get(id).downgradeOf());
        boolean mixed = countsMix && Math.min(limit, other.limit()) > Request.EXCLUSIVE;
        if (!id.equals(otherId) && !downgrade && !mixed) {
          assertThat(limit)
              .as("%s together with %s", id, otherId)
              .isEqualTo(other.limit())
              .isNotEqualTo(Request.EXCLUSIVE);
        }
      }
      if (limit > Request.EXCLUSIVE) {
        assertThat(earlierHolders).as("holders before %s", id).isLessThan(limit);
      }
      earlierHolders++;
    }
  }
}
