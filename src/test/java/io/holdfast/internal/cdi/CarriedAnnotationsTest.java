package io.holdfast.internal.cdi;

import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.Fenced;
import io.holdfast.Locked;
import io.holdfast.UseLockManager;
import jakarta.enterprise.inject.Stereotype;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.transaction.Transactional;
import java.lang.annotation.Retention;
import java.sql.SQLException;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * An indirect {@code @Fenced} or {@code @UseLockManager} takes effect, or the developer is told.
 */
class CarriedAnnotationsTest {
  private final FenceDatabase database = new FenceDatabase();

  @AfterEach
  void stop() throws SQLException {
    database.close();
  }

  @Stereotype
  @UseLockManager("payments")
  @Fenced
  @Retention(RUNTIME)
  @interface Payments {}

  @Stereotype
  @UseLockManager("jobs")
  @Retention(RUNTIME)
  @interface Jobs {}

  @Payments
  static class Accounts {
    @Locked("a")
    @Transactional
    public boolean run(BooleanSupplier body) {
      return body.getAsBoolean();
    }
  }

  static class SavingsAccounts extends Accounts {}

  @Test
  void anInheritedMethodKeepsTheManagerAndFenceOfItsClassesStereotype() throws SQLException {
    try (App app = app(SavingsAccounts.class).start()) {
      assertThat(app.get(SavingsAccounts.class).run(app.locks("payments").getLock("a")::isLocked))
          .isTrue();
      assertThat(database.token("holdfast:a")).isPositive();
    }
  }

  @UseLockManager("jobs")
  static class Batch {
    @Locked("a")
    @UseLockManager("payments")
    public void forgotten() {}

    @Locked("a")
    @UseLockManager("payments")
    public void chosen() {}
  }

  static class NightlyBatch extends Batch {
    @Override
    @Locked("a")
    public void forgotten() {}

    @Override
    @Locked("a")
    @UseLockManager("jobs")
    public void chosen() {}
  }

  @Test
  void anOverrideThatFallsBackOnItsClassesManagerIsWarnedOf() throws SQLException {
    try (NameWarnings warnings = new NameWarnings()) {
      app(NightlyBatch.class).start().close();

      assertThat(warnings.about(NightlyBatch.class))
          .singleElement()
          .asString()
          .contains("forgotten()", "uses its class's manager");
    }
  }

  @Jobs
  @Payments
  static class Undecided {
    @Locked("a")
    public void run() {}
  }

  @Jobs
  @Payments
  @UseLockManager("jobs")
  static class Decided {
    @Locked("a")
    public void run() {}
  }

  @Test
  void twoStereotypesThatNameDifferentManagersAreNotGuessedBetween() throws SQLException {
    assertThatThrownBy(app(Undecided.class, Decided.class)::start)
        .isInstanceOf(DeploymentException.class)
        .hasMessageContainingAll(
            "1 problem", "@UseLockManager on " + Undecided.class.getName(), "add it directly");
  }

  @Fenced
  @Retention(RUNTIME)
  @interface InLedger {}

  static class Composed {
    @Locked("a")
    @InLedger
    @Transactional
    public void run() {}
  }

  @Test
  void anAnnotationNeedNotBeAStereotypeToCarryThem() throws SQLException {
    try (App app = app(Composed.class).start()) {
      app.get(Composed.class).run();

      assertThat(database.token("holdfast:a")).isPositive();
    }
  }

  private App app(Class<?>... beans) throws SQLException {
    return new App(beans)
        .transactional()
        .withManager("payments")
        .withManager("jobs")
        .with(database.withTables());
  }
}
