package io.holdfast.internal.store.majority;

import io.holdfast.internal.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** What the servers of a {@link MajorityStore} have said to one operation so far. */
record Votes<T>(int servers, List<T> answers, List<StoreException> failures) {
  static <T> Votes<T> empty(int servers) {
    return new Votes<>(servers, List.of(), List.of());
  }

  static int majorityOf(int servers) {
    return servers / 2 + 1;
  }

  Votes<T> withAnswer(T answer) {
    return new Votes<>(servers, plus(answers, answer), failures);
  }

  Votes<T> withFailure(StoreException failure) {
    return new Votes<>(servers, answers, plus(failures, failure));
  }

  private static <E> List<E> plus(List<E> list, E element) {
    List<E> longer = new ArrayList<>(list);
    longer.add(element);
    return longer;
  }

  int majority() {
    return majorityOf(servers);
  }

  /** Whether this many servers leave too few others for a majority. */
  boolean blocksMajority(long count) {
    return count > servers - majority();
  }

  boolean majorityAnswered() {
    return answers.size() >= majority();
  }

  boolean majoritySaid(T answer) {
    return count(answer) >= majority();
  }

  long count(T answer) {
    return answers.stream().filter(answer::equals).count();
  }

  <A extends T> List<A> ofType(Class<A> type) {
    return answers.stream().filter(type::isInstance).map(type::cast).toList();
  }

  /**
   * The failure of a operation that these answers do not settle.
   *
   * @param midway whether an earlier step of the same operation has run
   */
  StoreException noMajority(boolean midway) {
    boolean mayHaveRun =
        midway
            || failures.size() < servers
            || failures.stream().anyMatch(StoreException::mayHaveRun);
    List<StoreException> refusals = failures.stream().filter(f -> !f.worthRetrying()).toList();
    StoreException.Kind kind;
    if (blocksMajority(refusals.size())) {
      kind = mayHaveRun ? StoreException.Kind.REFUSED_MIDWAY : StoreException.Kind.REFUSED;
    } else {
      kind = mayHaveRun ? StoreException.Kind.UNKNOWN : StoreException.Kind.NOT_RUN;
    }
    String message =
        "No majority: %d of %d servers answered, and %d must agree"
            .formatted(answers.size(), servers, majority());
    String causes =
        failures.stream()
            .map(failure -> "; " + failure.getMessage())
            .distinct()
            .collect(Collectors.joining());
    return new StoreException(kind, message + causes, failures.isEmpty() ? null : failures.get(0));
  }
}
