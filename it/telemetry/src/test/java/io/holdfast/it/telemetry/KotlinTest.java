package io.holdfast.it.telemetry;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.spi.DeploymentException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Beans that the Kotlin compiler made. */
class KotlinTest {

  @ParameterizedTest
  @ValueSource(classes = {Suspending.class, SuspendingJob.class, SuspendingInLockedClass.class})
  void aSuspendFunctionFailsDeploymentWithOneProblemAndItsRemedy(Class<?> bean) {
    assertThatThrownBy(() -> Containers.start(bean).close())
        .isInstanceOf(DeploymentException.class)
        .hasMessageContainingAll(
            "found 1 problem:",
            bean.getName(),
            "Kotlin suspend function: the lock would be released at its first suspension",
            "remove suspend and return a CompletionStage or a Uni");
  }

  @Test
  void theRemedyDeploysAndSoDoesAFunctionThatMerelyTakesAContinuation() throws Exception {
    try (SeContainer container = Containers.start(NotSuspending.class)) {
      NotSuspending bean = container.select(NotSuspending.class).get();

      assertThat(bean.reserve("nail").toCompletableFuture().get(1, MINUTES)).isEqualTo(4);
    }
  }
}
