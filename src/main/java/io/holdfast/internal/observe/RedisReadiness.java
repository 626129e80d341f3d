package io.holdfast.internal.observe;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;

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
    HealthCheckResponseBuilder response =
        HealthCheckResponse.named("holdfast").withData("address", address);
    try {
      ping.get().join();
      return response.up().build();
    } catch (RuntimeException e) {
      Throwable cause = e instanceof CompletionException && e.getCause() != null ? e.getCause() : e;
      return response.down().withData("cause", String.valueOf(cause.getMessage())).build();
    }
  }
}
