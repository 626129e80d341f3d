package io.holdfast.internal.cdi;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.LockHandle;
import io.holdfast.Locked;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextKey;
import io.opentelemetry.context.ContextStorage;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.smallrye.faulttolerance.api.AsynchronousNonBlocking;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.eclipse.microprofile.faulttolerance.Asynchronous;
import org.eclipse.microprofile.faulttolerance.Fallback;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An asynchronous method stays in its caller's OpenTelemetry context, though it changes thread. */
class TraceContextTest {
  private static final InMemorySpanExporter SPANS = InMemorySpanExporter.create();
  private static final OpenTelemetry TELEMETRY =
      OpenTelemetrySdk.builder()
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(SPANS))
                  .build())
          .build();

  private static App app;

  private final String name = UUID.randomUUID().toString();
  private final Span span = TELEMETRY.getTracer("test").spanBuilder("request").startSpan();
  private final Context caller =
      Context.root().with(span).with(Baggage.builder().put("tenant", "acme").build());
  private final String callers = span.getSpanContext().getSpanId() + " acme";
  private final Work work = app.get(Work.class);

  interface Body extends Supplier<CompletionStage<String>> {}

  @ApplicationScoped
  static class Work {
    @Produces
    static OpenTelemetry telemetry() {
      return TELEMETRY;
    }

    @Locked(value = "#{name}", waitTime = "forever")
    public CompletionStage<String> stage(String name, Body body) {
      return body.get();
    }

    @Locked(value = "#{name}", waitTime = "forever")
    public Uni<String> uni(String name, Body body) {
      return Uni.createFrom().completionStage(body.get());
    }

    @Locked(value = "#{name}", waitTime = "forever")
    public Uni<String> lazyUni(String name, Body body) {
      return Uni.createFrom().completionStage(body);
    }

    @Locked(value = "#{name}", waitTime = "forever")
    @Asynchronous
    public CompletionStage<String> offloaded(String name, Body body) {
      return body.get();
    }

    @Locked(value = "#{name}", waitTime = "forever")
    @AsynchronousNonBlocking
    @Retry(maxRetries = 1, delay = 1, jitter = 0)
    public CompletionStage<String> retried(String name, Body body) {
      return body.get();
    }

    @Locked(value = "#{name}", waitTime = "forever")
    @AsynchronousNonBlocking
    @Fallback(fallbackMethod = "instead")
    public CompletionStage<String> withFallback(String name, Body body) {
      return body.get();
    }

    public CompletionStage<String> instead(String name, Body body) {
      return seen();
    }

    @Locked(value = "#{name}", waitTime = "forever")
    @AsynchronousNonBlocking
    @Fallback(fallbackMethod = "lockedInstead")
    public CompletionStage<String> withLockedFallback(String name, Body body) {
      return body.get();
    }

    @Locked(value = "#{name}", waitTime = "forever")
    public CompletionStage<String> lockedInstead(String name, Body body) {
      return seen();
    }
  }

  enum Form {
    STAGE,
    UNI,
    LAZY_UNI,
    OFFLOADED
  }

  @BeforeAll
  static void start() {
    app = new App(Work.class).faultTolerant().start();
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @ParameterizedTest
  @EnumSource
  void theBodyHasTheCallersSpanAndBaggage(Form form) throws Exception {
    Body body = TraceContextTest::seen;
    CompletableFuture<String> result =
        afterAWait(
            () ->
                switch (form) {
                  case STAGE -> work.stage(name, body);
                  case UNI -> work.uni(name, body).subscribeAsCompletionStage();
                  case LAZY_UNI -> work.lazyUni(name, body).subscribeAsCompletionStage();
                  case OFFLOADED -> work.offloaded(name, body);
                });

    assertThat(result.get(1, MINUTES)).isEqualTo(callers);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void soHasTheFallbackOfABodyThatFailsOnAnotherThread(boolean locked) throws Exception {
    CompletableFuture<String> pending = new CompletableFuture<>();
    CompletableFuture<String> result =
        afterAWait(
            () ->
                locked
                    ? work.withLockedFallback(name, () -> pending)
                    : work.withFallback(name, () -> pending));
    await().until(() -> pending.getNumberOfDependents() > 0);

    pending.completeExceptionally(new IllegalStateException());

    assertThat(result.get(1, MINUTES)).isEqualTo(callers);
    assertThat(Context.current()).isSameAs(Context.root());
  }

  @Test
  void soHasARetryThatATimerStarts() throws Exception {
    AtomicInteger attempts = new AtomicInteger();
    Body failsOnce =
        () ->
            attempts.incrementAndGet() == 1
                ? CompletableFuture.failedFuture(new IllegalStateException())
                : seen();

    assertThat(afterAWait(() -> work.retried(name, failsOnce)).get(1, MINUTES)).isEqualTo(callers);
  }

  @Test
  void soHasWhatTheCallerChainsToTheResult() throws Exception {
    CompletableFuture<String> result =
        afterAWait(() -> work.stage(name, () -> completedFuture("")).thenCompose(unused -> seen()));

    assertThat(result.get(1, MINUTES)).isEqualTo(callers);
  }

  @Test
  void soHasWhatTheCallerChainsToARefusal() throws Exception {
    try (App stopping = new App(Work.class).start();
        LockHandle held = stopping.other().getLock(name).acquire(Duration.ZERO)) {
      Work doomed = stopping.get(Work.class);
      CompletionStage<String> result =
          caller
              .wrapSupplier(() -> doomed.stage(name, TraceContextTest::seen))
              .get()
              .handle((value, refusal) -> (refusal != null) + " " + describeContext());

      stopping.stopContainer();

      assertThat(result.toCompletableFuture().get(1, MINUTES)).isEqualTo("true " + callers);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aUniIsInTheTraceOfItsCallOrElseOfItsSubscription(boolean calledInTrace) throws Exception {
    Supplier<Uni<String>> call = () -> work.uni(name, TraceContextTest::seen);
    Uni<String> uni = (calledInTrace ? caller : Context.root()).wrapSupplier(call).get();

    Context subscriber = calledInTrace ? Context.root() : caller;
    CompletableFuture<String> result =
        subscriber.wrapSupplier(() -> uni.subscribeAsCompletionStage()).get();

    assertThat(result.get(1, MINUTES)).isEqualTo(callers);
    await()
        .untilAsserted(
            () ->
                assertThat(SPANS.getFinishedSpanItems())
                    .filteredOn(each -> each.getParentSpanContext().equals(span.getSpanContext()))
                    .map(each -> each.getName())
                    .containsExactly("holdfast.lock.wait"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theThreadThatRanTheBodyKeepsNothingOfTheContext(boolean throwing) throws Exception {
    CompletableFuture<Thread> used = new CompletableFuture<>();
    Body traced =
        () -> {
          used.complete(Thread.currentThread());
          if (throwing) {
            throw new IllegalStateException();
          }
          return seen();
        };
    afterAWait(() -> work.stage(name, traced)).exceptionally(failure -> "").get(1, MINUTES);

    // Calls from outside any trace, until the pool gives one of them the same thread.
    Thread thread = used.get();
    Body untraced = () -> Thread.currentThread() == thread ? seen() : completedFuture("");
    String left =
        await()
            .pollInterval(Duration.ofMillis(1))
            .until(
                () -> work.stage(name, untraced).toCompletableFuture().get(1, MINUTES),
                context -> !context.isEmpty());

    assertThat(left).isEqualTo(Span.getInvalid().getSpanContext().getSpanId() + " null");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aContextThatFailsNeitherKeepsTheLockNorReleasesItEarly(boolean onEntry) throws Exception {
    CompletableFuture<String> pending = new CompletableFuture<>();
    CompletableFuture<String> result;
    try (Scope ignored = ContextStorage.get().attach(new FailingContext(onEntry))) {
      result = work.stage(name, () -> pending).toCompletableFuture();
    }
    await().until(() -> pending.getNumberOfDependents() > 0);
    assertThat(app.isLocked(name)).isTrue();

    pending.complete("done");

    assertThat(result.get(1, MINUTES)).isEqualTo("done");
    assertThat(app.isLocked(name)).isFalse();
  }

  /** Fails when it is made current, or else when its scope is closed. */
  private record FailingContext(boolean onEntry) implements Context {
    @Override
    public <V> V get(ContextKey<V> key) {
      return null;
    }

    @Override
    public <V> Context with(ContextKey<V> key, V value) {
      return Context.root().with(key, value);
    }

    @Override
    public Scope makeCurrent() {
      if (onEntry) {
        throw new IllegalStateException("Cannot enter");
      }
      return () -> {
        throw new IllegalStateException("Cannot leave");
      };
    }
  }

  /** Makes the call in the caller's context while another node has the lock, and then frees it. */
  private CompletableFuture<String> afterAWait(Supplier<CompletionStage<String>> call)
      throws InterruptedException {
    try (LockHandle held = app.other().getLock(name).acquire(Duration.ZERO);
        Scope ignored = caller.makeCurrent()) {
      CompletableFuture<String> result = call.get().toCompletableFuture();
      await().pollDelay(Duration.ZERO).until(() -> app.waiters(name) == 1);
      return result;
    }
  }

  private static CompletionStage<String> seen() {
    return completedFuture(describeContext());
  }

  private static String describeContext() {
    return Span.current().getSpanContext().getSpanId()
        + " "
        + Baggage.current().getEntryValue("tenant");
  }
}
