package io.holdfast.internal.cdi;

import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.Fenced;
import io.holdfast.Locked;
import io.holdfast.UseLockManager;
import jakarta.annotation.Priority;
import jakarta.decorator.Decorator;
import jakarta.decorator.Delegate;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Stereotype;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.inject.Inject;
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

  @Alternative
  static class OtherDataSource {
    @Produces DataSource other;
  }

  /** Whether the method is injected with it depends on the archive that the method is in. */
  @Test
  void anAlternativeThatOnlyOneArchiveEnablesIsNotGuessedAt() throws SQLException {
    try (FenceDatabase database = new FenceDatabase()) {
      App app = new App(ByStereotype.class, OtherDataSource.class).with(database);
      app.weld.enableDiscovery().addAlternative(OtherDataSource.class);

      assertThatThrownBy(app::start)
          .hasMessageContainingAll("ByStereotype.run()", "several @Default DataSource beans");
    }
  }

  @Alternative
  @Priority(10)
  static class PreferredDataSource {
    static FenceDatabase database;

    @Produces
    DataSource preferred() {
      return database.pool();
    }
  }

  @Test
  void anAlternativeForTheWholeApplicationWins() throws SQLException {
    try (FenceDatabase replaced = new FenceDatabase();
        FenceDatabase preferred = new FenceDatabase().withTables();
        App app = new App(ByStereotype.class, PreferredDataSource.class).with(replaced)) {
      PreferredDataSource.database = preferred;

      app.transactional().start().get(ByStereotype.class).run();

      assertThat(preferred.token("holdfast:stereotype")).isPositive();
    }
  }

  @Decorator
  @Priority(10)
  abstract static class DataSourceDecorator implements DataSource {
    @Inject @Delegate DataSource decorated;
  }

  @Test
  void aDecoratorIsNotASecondDataSource() throws SQLException {
    try (FenceDatabase database = new FenceDatabase().withTables();
        App app =
            new App(ByStereotype.class, DataSourceDecorator.class)
                .transactional()
                .with(database)
                .start()) {
      app.get(ByStereotype.class).run();

      assertThat(database.token("holdfast:stereotype")).isPositive();
    }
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
