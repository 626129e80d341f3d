package com.example.scenarios;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Fleet;
import com.example.harness.Server.Reply;
import io.holdfast.LockHandle;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.metrics.v1.HistogramDataPoint;
import io.opentelemetry.proto.metrics.v1.Metric;
import io.opentelemetry.proto.metrics.v1.NumberDataPoint;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** What the person on call can see. */
public interface OperationsScenarios extends Scenarios {
  String DELIVERY_TEMPLATE = "stock:#{sku}";

  @Test
  default void readinessFollowsRedisWhereItIsSwitchedOn() {
    assertThat(fleet().a.readiness().body()).doesNotContain("holdfast");
    Reply up = fleet().b.readiness();
    assertThat(up.status()).isEqualTo(200);
    assertThat(up.body()).contains("holdfast");

    fleet().redis.freeze();
    try {
      assertThat(fleet().b.readiness().status()).isEqualTo(503);
      assertThat(fleet().a.readiness().status()).isEqualTo(200);
    } finally {
      fleet().redis.thaw();
    }

    Fleet.await("readiness").until(() -> fleet().b.readiness().status() == 200);
  }

  /** No other scenario sends deliveries to server b, so the counts are exact. */
  @Test
  default void waitsAreExportedUnderTheirTemplate() throws Exception {
    String sku = fleet().newArticle(0);
    String delivery = "stock/" + sku + "/deliveries?quantity=1";
    try (LockHandle held = fleet().hold("stock:" + sku)) {
      assertThat(fleet().b.post(delivery).get().status()).isEqualTo(409);
      held.ensureValid();
    }
    assertThat(fleet().b.post(delivery).get().status()).isEqualTo(200);

    Fleet.await("the spans").untilAsserted(this::assertWaitSpans);
    Fleet.await("the metrics").untilAsserted(this::assertMetrics);
    assertThat(fleet().collector.metrics().toString()).doesNotContain("stock:" + sku);
  }

  @Test
  default void metricsSayWhichManagerTheyAreOf() throws Exception {
    assertThat(fleet().b.post("probes/jobs/annotation").get()).isEqualTo(Reply.OK);
    assertThat(fleet().b.post("probes/cdi/method/" + fleet().newCounter()).get())
        .isEqualTo(Reply.OK);

    Fleet.await("the metrics")
        .untilAsserted(
            () ->
                assertThat(metric("hold").getHistogram().getDataPointsList())
                    .map(point -> tags(point.getAttributesList()))
                    .map(tags -> tags.get("template") + " of " + tags.get("manager"))
                    .contains("report of jobs", "#{name} of default"));
  }

  private void assertWaitSpans() {
    List<Span> spans = List.copyOf(fleet().collector.spans());
    List<Span> waits =
        spans.stream().filter(span -> ofDeliveries(span.getAttributesList())).toList();
    assertThat(waits).map(Span::getName).containsOnly("holdfast.lock.wait");
    assertThat(waits)
        .map(span -> tags(span.getAttributesList()).get("holdfast.outcome"))
        .containsExactly("busy", "granted");
    for (Span wait : waits) {
      Predicate<Span> parent = span -> span.getSpanId().equals(wait.getParentSpanId());
      assertThat(spans)
          .filteredOn(parent)
          .map(Span::getKind)
          .contains(Span.SpanKind.SPAN_KIND_SERVER);
    }
  }

  private void assertMetrics() {
    assertThat(total("busy")).isEqualTo(1);
    assertThat(total("held")).isZero();
    assertThat(total("waiting")).isZero();
    assertThat(samples("wait")).isEqualTo(2);
    assertThat(samples("hold")).isEqualTo(1);
  }

  private long total(String name) {
    return metric(name).getSum().getDataPointsList().stream()
        .filter(point -> ofDeliveries(point.getAttributesList()))
        .mapToLong(NumberDataPoint::getAsInt)
        .sum();
  }

  private long samples(String name) {
    return metric(name).getHistogram().getDataPointsList().stream()
        .filter(point -> ofDeliveries(point.getAttributesList()))
        .mapToLong(HistogramDataPoint::getCount)
        .sum();
  }

  private Metric metric(String name) {
    Map<String, Metric> metrics = fleet().collector.metrics();
    assertThat(metrics.keySet()).contains("holdfast.lock." + name);
    return metrics.get("holdfast.lock." + name);
  }

  private static boolean ofDeliveries(List<KeyValue> attributes) {
    return tags(attributes).containsValue(DELIVERY_TEMPLATE);
  }

  private static Map<String, String> tags(List<KeyValue> attributes) {
    return attributes.stream().collect(toMap(KeyValue::getKey, a -> a.getValue().getStringValue()));
  }
}
