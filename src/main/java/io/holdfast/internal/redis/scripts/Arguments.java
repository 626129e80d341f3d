package io.holdfast.internal.redis.scripts;

import static io.holdfast.internal.redis.transport.Resp.bytes;

import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.Release;
import io.holdfast.internal.store.Request;
import io.holdfast.internal.store.Store;
import io.holdfast.internal.store.Term;
import io.holdfast.internal.store.WaitReports;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Writes the arguments of the scripts, whose order is given at the top of each. */
public final class Arguments {
  private static final byte[] SESSION = bytes(Store.SESSION_MILLIS);
  private static final byte[] ZERO = bytes(0);
  private static final byte[] EMPTY = {};

  private Arguments() {}

  /** One lease of a batch of renewals. */
  public record Held(String id, long token, String thread) {}

  /** The channel is where the client listens, or empty if it polls. */
  public static byte[][] acquire(Request request, byte[] channel) {
    byte[][] arguments = {
      bytes(request.id()),
      bytes(request.limit()),
      bytes(request.term().leaseMillis()),
      bytes(request.term().fixed()),
      bytes(request.term().atLeastMillis()),
      bytes(request.owner().node()),
      bytes(request.owner().thread()),
      request.join() ? SESSION : ZERO,
      bytes(request.stamp()),
      channel
    };
    String otherId = request.after() != null ? request.after().id() : request.downgradeOf();
    if (request.mixesCounts()) {
      arguments = Arrays.copyOf(arguments, arguments.length + 2);
      arguments[arguments.length - 2] = otherId == null ? EMPTY : bytes(otherId);
      arguments[arguments.length - 1] = bytes(true);
    } else if (otherId != null) {
      arguments = Arrays.copyOf(arguments, arguments.length + 1);
      arguments[arguments.length - 1] = bytes(otherId);
    }
    return arguments;
  }

  public static byte[][] heartbeats(List<Request> requests, byte[] channel) {
    List<byte[]> arguments = new ArrayList<>(List.of(SESSION, channel));
    for (Request request : requests) {
      arguments.add(bytes(request.join() ? request.id() : ""));
      arguments.add(bytes(request.stamp()));
    }
    return arguments.toArray(byte[][]::new);
  }

  public static byte[][] renew(String id, long token, Term term, Owner owner) {
    return new byte[][] {
      bytes(id),
      bytes(token),
      bytes(term.leaseMillis()),
      bytes(term.fixed()),
      bytes(term.atLeastMillis()),
      bytes(owner.node()),
      bytes(owner.thread())
    };
  }

  public static byte[][] renewals(long leaseMillis, String node, List<Held> leases) {
    List<byte[]> arguments = new ArrayList<>(List.of(bytes(leaseMillis), bytes(node)));
    for (Held held : leases) {
      Collections.addAll(arguments, bytes(held.id()), bytes(held.token()), bytes(held.thread()));
    }
    return arguments.toArray(byte[][]::new);
  }

  /** For {@code renew.lua} too. */
  public static byte[][] extendReservation(String id, long leaseMillis) {
    return new byte[][] {bytes(id), EMPTY, bytes(leaseMillis), bytes(true), ZERO, EMPTY, EMPTY};
  }

  public static byte[][] release(Release release) {
    return new byte[][] {
      bytes(release.id()), bytes(release.unused()), bytes(release.tombstoneMillis())
    };
  }

  public static byte[][] adopt(String id, long token, long agreed) {
    return new byte[][] {bytes(id), bytes(token), bytes(agreed)};
  }

  public static byte[][] reports(String client, byte[] report) {
    return new byte[][] {
      bytes(client),
      report,
      bytes(WaitReports.LIFE_MILLIS),
      bytes(WaitReports.ROOM_BYTES),
      bytes(WaitReports.OVERHEAD_BYTES)
    };
  }

  public static byte[][] evict(String channelPrefix, List<String> ids) {
    List<String> words = new ArrayList<>(ids);
    words.add(0, channelPrefix);
    return Resp.words(words.toArray(String[]::new));
  }
}
