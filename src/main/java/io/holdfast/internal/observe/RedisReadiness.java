package io.holdfast.internal.observe;

import io.holdfast.internal.concurrent.Futures;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponse.Status;

/** Reports whether Redis answers to MicroProfile Health. */
public final class RedisReadiness implements HealthCheck {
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

  @Override
  public HealthCheckResponse call() {
    try {
      Futures.await(ping.get());
      return response(Status.UP, Map.of("address", address));
    } catch (RuntimeException e) {
      Throwable cause = e instanceof CompletionException && e.getCause() != null ? e.getCause() : e;
      return response(
          Status.DOWN, Map.of("address", address, "cause", String.valueOf(cause.getMessage())));
    }
  }

  private static HealthCheckResponse response(Status status, Map<String, Object> data) {
    return new HealthCheckResponse("holdfast", status, Optional.of(data));
  }
}
