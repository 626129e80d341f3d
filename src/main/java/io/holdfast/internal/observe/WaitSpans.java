package io.holdfast.internal.observe;

import io.holdfast.internal.engine.runtime.Observer;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import org.jspecify.annotations.Nullable;

/**
 * Puts each wait in the caller's trace. The span is never current, so the work is not its child.
 */
final class WaitSpans implements Observer {
  private final Tracer tracer;
  private final @Nullable String manager;

  WaitSpans(Tracer tracer, @Nullable String manager) {
    this.tracer = tracer;
    this.manager = manager;
  }

  @Override
  public Probe begin(String label, String kind) {
    SpanBuilder span =
        tracer
            .spanBuilder(Metric.WAIT.fullName)
            .setAttribute("holdfast.template", label)
            .setAttribute("holdfast.kind", kind);
    if (manager != null) {
      span.setAttribute("holdfast.manager", manager);
    }
    return new Wait(span.startSpan());
  }

  @Override
  public void renewalFailed(String label) {}

  private record Wait(Span span) implements Probe {
    @Override
    public void granted() {
      end(Outcome.GRANTED);
    }

    @Override
    public void busy() {
      end(Outcome.BUSY);
    }

    @Override
    public void unavailable() {
      span.setStatus(StatusCode.ERROR);
      end(Outcome.UNAVAILABLE);
    }

    @Override
    public void abandoned() {
      end(Outcome.ABANDONED);
    }

    private void end(Outcome outcome) {
      span.setAttribute("holdfast.outcome", outcome.tag).end();
    }
  }
}
