package io.holdfast.internal.cdi;

import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.Fenced;
import io.holdfast.Locked;
import io.holdfast.UseLockManager;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Stereotype;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.transaction.Transactional;
import java.lang.annotation.Retention;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** Which methods {@code @Fenced} applies to, and in which data source. */
class FencedDeploymentTest {
  @Stereotype
  @Locked("stereotype")
  @Fenced
  @Transactional
  @Retention(RUNTIME)
  @interface Ledger {}

  @Ledger
  static class ByStereotype {
    public void run() {}
  }

  @Fenced
  @Transactional
  static class Base {}

  static class ByClass extends Base {
    @Locked("class")
    public void run() {}

    @Locked("method")
    @Fenced("${app.audit}")
    public void named() {}

    @Locked("jobs")
    @UseLockManager("jobs")
    public void ofAnotherManager() {}

    public String unlocked() {
      return "ran";
    }
  }

  @Test
  void theMethodWinsOverTheSettingWhichWinsOverTheDefaultBean() throws SQLException {
    try (FenceDatabase byDefault = new FenceDatabase().withTables();
        FenceDatabase bySetting = new FenceDatabase().withTables();
        FenceDatabase audit = new FenceDatabase().withTables();
        App app =
            new App(ByStereotype.class, ByClass.class)
                .transactional()
                .with(byDefault)
                .with(NamedLiteral.of("orders"), bySetting)
                .with(NamedLiteral.of("audit"), audit)
                .with("app.audit", "audit")
                .with("holdfast.fence.datasource", " orders\n")
                .withManager("jobs")
                .with("holdfast.managers.jobs.prefix", "jobs:")
                .with("holdfast.managers.jobs.fence.datasource", "audit")
                .start()) {
      app.get(ByStereotype.class).run();
      ByClass byClass = app.get(ByClass.class);
      byClass.run();
      byClass.named();
      byClass.ofAnotherManager();

      assertThat(byClass.unlocked()).isEqualTo("ran");
      assertThat(bySetting.token("holdfast:stereotype")).isPositive();
      assertThat(bySetting.token("holdfast:class")).isPositive();
      assertThat(audit.token("holdfast:method")).isPositive();
      assertThat(audit.token("jobs:jobs")).isPositive();
      assertThat(byDefault.number("SELECT count(*) FROM holdfast_fence")).isZero();
    }
  }

  @Test
  void everyMissingDataSourceIsReportedWithTheOtherProblems() {
    App app = new App(ByClass.class, Base.class).with("app.audit", "jdbc/absent");

    assertThatThrownBy(app::start)
        .isInstanceOf(DeploymentException.class)
        .hasMessageContainingAll(
            "4 problems",
            "@Fenced on " + Base.class.getName() + ": no @Locked applies",
            "ByClass.run(): there is no data source",
            "holdfast.fence.datasource",
            "ByClass.named(): 'jdbc/absent' is neither the bean name nor the JNDI name",
            "there is no manager 'jobs'");
  }

  static class TwoDataSources {
    @Produces DataSource one;
    @Produces DataSource other;
  }

  @Test
  void twoDefaultDataSourcesAreNotGuessedBetween() {
    assertThatThrownBy(new App(ByStereotype.class, TwoDataSources.class)::start)
        .hasMessageContainingAll("ByStereotype.run()", "several @Default DataSource beans");
  }

  static class Fences {
    @Locked
    @Fenced
    public void run() {}
  }

  static class Forgets extends Fences {
    @Locked
    @Override
    public void run() {}
  }

  @Test
  void anOverrideThatDropsItIsWarnedOf() {
    try (NameWarnings warnings = new NameWarnings()) {
      new App(Forgets.class).start().close();

      assertThat(warnings.about(Forgets.class))
          .singleElement()
          .asString()
          .contains("@Fenced on", "runs unfenced");
    }
  }
}
