package io.holdfast.internal.cli.doctor;

import io.holdfast.internal.concurrent.Futures;
import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.store.StoreException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A server's answer to one command, or why there was none. */
record Reply(@Nullable Object value, @Nullable StoreException failure) {

  static Reply await(CompletableFuture<?> call) {
    try {
      return new Reply(Futures.await(call), null);
    } catch (CompletionException e) {
      return new Reply(null, StoreException.of(e));
    }
  }

  boolean failed() {
    return failure != null;
  }

  /** Whether the user may not use the command or its key, or the server does not have it. */
  boolean isDenied() {
    return failure != null && !failure.worthRetrying();
  }

  /** Empty if the command succeeded. */
  String error() {
    return failure == null ? "" : String.valueOf(failure.getMessage());
  }

  /** The server's own words in the error, without its address. Empty if it said nothing. */
  String said() {
    String[] parts = error().split(" said: ", 2);
    return parts.length == 2 ? parts[1] : "";
  }

  /** Empty unless the answer is a string. */
  String text() {
    return value instanceof byte[] ? Resp.text(value) : "";
  }

  /** Empty unless the answer is an array. */
  List<String> texts() {
    return value instanceof List<?> items
        ? items.stream().map(item -> new Reply(item, null).text()).toList()
        : List.of();
  }
}
