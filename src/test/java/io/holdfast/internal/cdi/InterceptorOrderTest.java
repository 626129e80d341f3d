package io.holdfast.internal.cdi;

import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockHandle;
import io.holdfast.Locked;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Retention;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The lock's place between an interceptor that stands in for security, and Fault Tolerance. */
class InterceptorOrderTest {
  private static App app;
  private static Service service;

  @ApplicationScoped
  static class Service {
    @Locked(value = "denied", waitTime = "0")
    @Denied
    public void denied() {}

    @Locked("retried")
    @Retry(jitter = 0)
    public void retried(Runnable body) {
      body.run();
    }
  }

  @InterceptorBinding
  @Retention(RUNTIME)
  @interface Denied {}

  @Denied
  @Interceptor
  @Priority(Interceptor.Priority.PLATFORM_BEFORE + 150)
  static class Guard {
    @AroundInvoke
    Object deny(InvocationContext invocation) {
      throw new SecurityException();
    }
  }

  @BeforeAll
  static void start() {
    app = new App(Service.class, Guard.class).faultTolerant().start();
    service = app.get(Service.class);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void securityRefusesACallerBeforeItAsksForTheLock() throws Exception {
    try (LockHandle held = app.other().getLock("denied").acquire(ZERO)) {
      assertThatThrownBy(service::denied).isInstanceOf(SecurityException.class);
      assertThat(held.isValid()).isTrue();
    }
  }

  @Test
  void everyAttemptOfARetryRunsUnderOneHold() {
    List<Long> tokens = new ArrayList<>();

    service.retried(
        () -> {
          tokens.add(app.locks().currentHold().token());
          if (tokens.size() == 1) {
            throw new IllegalStateException();
          }
        });

    assertThat(tokens).hasSize(2).containsOnly(tokens.get(0));
    assertThat(app.isLocked("retried")).isFalse();
  }
}
