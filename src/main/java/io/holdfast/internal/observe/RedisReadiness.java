package io.holdfast.internal.observe;

import static java.util.Objects.requireNonNull;

import io.holdfast.internal.concurrent.Futures;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponse.Status;

/** Reports whether Redis answers to MicroProfile Health. */
public final class RedisReadiness {
  private final Supplier<CompletableFuture<Void>> ping;
  private final String address;

  /**
   * @param ping asks Redis, and fails by itself when the answer is overdue
   * @param address where Redis is, without secrets
   */
  public RedisReadiness(Supplier<CompletableFuture<Void>> ping, String address) {
    this.ping = ping;
    this.address = address;
  }

  /**
   * Asks every manager's Redis at once, and is up only if all answer.
   *
   * @param byManagerName the default manager's name is empty
   */
  public static HealthCheckResponse of(Map<String, RedisReadiness> byManagerName) {
    Map<String, CompletableFuture<Void>> answers = new TreeMap<>();
    byManagerName.forEach((name, check) -> answers.put(name, check.ask()));

    Status status = Status.UP;
    Map<String, Object> data = new LinkedHashMap<>();
    for (Map.Entry<String, CompletableFuture<Void>> answer : answers.entrySet()) {
      String name = answer.getKey();
      String prefix = name.isEmpty() ? "" : name + ".";
      data.put(prefix + "address", requireNonNull(byManagerName.get(name)).address);
      try {
        Futures.await(answer.getValue());
      } catch (RuntimeException e) {
        Throwable cause =
            e instanceof CompletionException && e.getCause() != null ? e.getCause() : e;
        data.put(prefix + "cause", String.valueOf(cause.getMessage()));
        status = Status.DOWN;
      }
    }
    return new HealthCheckResponse("holdfast", status, Optional.of(data));
  }

  private CompletableFuture<Void> ask() {
    try {
      return ping.get();
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
