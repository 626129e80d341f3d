package io.holdfast.internal.observe;

import io.holdfast.internal.engine.runtime.Observer;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;

/**
 * Puts each wait in the caller's trace. The span is never current, so the work is not its child.
 */
final class WaitSpans implements Observer {
  private final Tracer tracer;

  WaitSpans(Tracer tracer) {
    this.tracer = tracer;
  }

  @Override
  public Probe begin(String label, String kind) {
    return new Wait(
        tracer
            .spanBuilder(Metric.WAIT.fullName)
            .setAttribute("holdfast.template", label)
            .setAttribute("holdfast.kind", kind)
            .startSpan());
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
