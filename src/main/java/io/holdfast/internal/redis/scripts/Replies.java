package io.holdfast.internal.redis.scripts;

import static io.holdfast.internal.redis.transport.Resp.list;
import static io.holdfast.internal.redis.transport.Resp.number;
import static io.holdfast.internal.redis.transport.Resp.text;

import io.holdfast.internal.config.Durations;
import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.store.Answer;
import io.holdfast.internal.store.Extended;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.QueuedWaiter;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Snapshot.Holding;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.store.WaitReports;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the replies of the scripts, whose shapes are given at the top of each. */
public final class Replies {
  /** How often to poll a key that is not ours, since no message announces its removal. */
  private static final long FOREIGN_RETRY_MILLIS = 100;

  private Replies() {}

  /** What a release or an eviction found, and whether it left work undone. */
  public record Removal(boolean found, boolean unfinished) {}

  /** A part of a lock. Only the last has no cursor, and only that one counts the waiters. */
  @SuppressWarnings("ArrayRecordComponent") // It is only passed back to Redis.
  public record Page(List<Holding> holdings, int waiters, byte @Nullable [] cursor) {}

  /** A part of a lock's queue. Only the last has no cursor. */
  @SuppressWarnings("ArrayRecordComponent") // It is only passed back to Redis.
  public record QueuePage(List<QueuedWaiter> waiters, byte @Nullable [] cursor) {}

  /** Empty if the request has to be sent again. */
  public static Optional<Answer> answer(String id, Object reply) {
    List<?> parts = list(reply);
    return text(parts.get(0)).equals("again") ? Optional.empty() : Optional.of(decision(id, parts));
  }

  /** The reply of {@code heartbeats.lua}: an {@link #answer} for each request. */
  public static List<Optional<Answer>> answers(List<Request> requests, Object reply) {
    List<?> parts = list(reply);
    if (parts.size() != requests.size()) {
      throw new IllegalArgumentException("The reply is for other requests");
    }
    List<Optional<Answer>> answers = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      answers.add(answer(requests.get(i).id(), parts.get(i)));
    }
    return answers;
  }

  private static Answer decision(String id, List<?> parts) {
    long first = number(parts.get(1));
    return switch (text(parts.get(0))) {
      case "granted" -> grant(id, parts);
      case "queued" ->
          new Answer.Queued(
              first,
              number(parts.get(2)),
              parts.size() > 3 ? list(parts.get(3)).stream().map(Resp::text).toList() : List.of());
      case "busy" ->
          new Answer.Busy(
              parts.size() > 3 ? holding(parts.get(3)) : null, (int) number(parts.get(2)), first);
      case "foreign" ->
          new Answer.Busy(
              foreign(first),
              0,
              first < 0 ? FOREIGN_RETRY_MILLIS : Math.min(first + 1, FOREIGN_RETRY_MILLIS));
      case "conflict" -> new Answer.Conflict((int) first);
      default -> throw new IllegalArgumentException("Not a reply of acquire.lua");
    };
  }

  public static boolean isGrant(Object reply) {
    return reply instanceof List<?> parts && text(parts.get(0)).equals("granted");
  }

  public static boolean isYes(Object reply) {
    return reply instanceof Long number && number == 1;
  }

  /** The reply of {@code renewals.lua}: for each of its keys, whether the lease was renewed. */
  public static List<Boolean> renewed(Object reply, int keys) {
    List<?> parts = list(reply);
    if (number(parts.get(0)) != keys) {
      throw new IllegalArgumentException("The reply is for other requests");
    }
    List<Boolean> renewed = new ArrayList<>(Collections.nCopies(keys, true));
    parts.stream().skip(1).forEach(position -> renewed.set((int) number(position) - 1, false));
    return renewed;
  }

  public static Optional<Extended> extended(Object reply) {
    return reply instanceof List<?> parts
        ? Optional.of(new Extended(number(parts.get(0)), number(parts.get(1))))
        : Optional.empty();
  }

  public static Removal removal(Object reply) {
    if (number(reply) < 0) {
      throw new StoreException(Kind.NOT_RUN, "The lock's key was not written by Holdfast", null);
    }
    return new Removal(number(reply) % 2 == 1, number(reply) >= 2);
  }

  public static Page page(Object reply) {
    List<?> parts = list(reply);
    if (text(parts.get(0)).equals("foreign")) {
      return new Page(List.of(foreign(number(parts.get(1)))), 0, null);
    }
    List<Holding> holdings = parts.stream().skip(2).map(Replies::holding).toList();
    return text(parts.get(0)).equals("more")
        ? new Page(holdings, 0, (byte[]) parts.get(1))
        : new Page(holdings, (int) number(parts.get(1)), null);
  }

  public static QueuePage queuePage(Object reply) {
    List<?> parts = list(reply);
    byte[] cursor = (byte[]) parts.get(0);
    return new QueuePage(
        parts.stream().skip(1).map(Replies::waiter).toList(), cursor.length == 0 ? null : cursor);
  }

  public static WaitReports reports(Object reply) {
    List<?> parts = list(reply);
    return new WaitReports(
        number(parts.get(0)), parts.stream().skip(1).map(byte[].class::cast).toList());
  }

  private static QueuedWaiter waiter(Object reply) {
    List<?> parts = list(reply);
    Owner owner = new Owner(text(parts.get(1)), text(parts.get(2)));
    return new QueuedWaiter(
        text(parts.get(0)), owner, (int) number(parts.get(3)), number(parts.get(4)));
  }

  /** A proxy that swallows a request shifts the replies, and no call may take another's grant. */
  private static Answer grant(String id, List<?> parts) {
    if (!Arrays.equals(Resp.bytes(id), (byte[]) parts.get(3))) {
      throw new IllegalArgumentException("The grant is for another request");
    }
    return new Answer.Granted(number(parts.get(1)), number(parts.get(2)));
  }

  private static Holding holding(Object reply) {
    List<?> parts = list(reply);
    return new Holding(
        text(parts.get(0)),
        text(parts.get(1)),
        text(parts.get(2)),
        Instant.ofEpochMilli(number(parts.get(3))),
        Duration.ofMillis(number(parts.get(4))),
        isYes(parts.get(5)));
  }

  /** Describes a key that is not ours. Its owner and its age are unknown. */
  private static Holding foreign(long ttlMillis) {
    Duration remaining = ttlMillis < 0 ? Durations.FOREVER : Duration.ofMillis(ttlMillis);
    return new Holding("", "unknown", "unknown", Instant.now(), remaining, true);
  }
}
