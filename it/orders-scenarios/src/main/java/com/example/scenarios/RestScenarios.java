package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Refusal;
import com.example.harness.Server.Reply;
import io.holdfast.LockHandle;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;

/** What a client is told when a lock cannot be had or kept. */
public interface RestScenarios extends Scenarios {
  /** The fleet's settings override the time that deliveries wait. */
  @Test
  default void busyIs409() throws Exception {
    String sku = fleet().newArticle(1);

    try (LockHandle held = fleet().hold("stock:" + sku)) {
      assertRefused(Refusal.BUSY, sku);
      held.ensureValid();
    }

    assertThat(fleet().a.post(delivery(sku)).get()).isEqualTo(new Reply(200, "6"));
  }

  @Test
  default void unavailableIs503UntilRedisIsBack() throws Exception {
    String sku = fleet().newArticle(1);

    fleet().redis.freeze();
    try {
      assertThat(assertRefused(Refusal.UNAVAILABLE, sku).headers().firstValueAsLong("Retry-After"))
          .isPresent();
    } finally {
      fleet().redis.thaw();
    }

    assertThat(fleet().a.post("stock/" + sku + "/orders?quantity=1").get())
        .isEqualTo(new Reply(200, "0"));
  }

  @Test
  default void lostIs500() throws Exception {
    String sku = fleet().newArticle(1);
    Fence.MAIN.overtake(fleet().database, "stock:" + sku);

    assertRefused(Refusal.LOST, sku);
  }

  private HttpResponse<String> assertRefused(Refusal refusal, String sku) {
    HttpResponse<String> response = fleet().a.exchange(delivery(sku));
    assertThat(new Reply(response.statusCode(), response.body())).matches(refusal::is);
    assertThat(response.headers().firstValue("Content-Type").orElseThrow())
        .startsWith("application/problem+json");
    assertThat(response.body())
        .as("names no lock, thread, address or class")
        .doesNotContain(sku, "stock", "thread", "127.0.0.1", "holdfast", "Exception");
    return response;
  }

  private static String delivery(String sku) {
    return "stock/" + sku + "/deliveries?quantity=5";
  }
}
