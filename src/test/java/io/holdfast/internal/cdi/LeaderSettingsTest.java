package io.holdfast.internal.cdi;

import static io.holdfast.internal.cdi.Steps.until;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.Hold;
import io.holdfast.Leader;
import io.holdfast.Leadership;
import io.holdfast.LockManagerName;
import io.holdfast.LockName;
import io.holdfast.UseLockManager;
import io.holdfast.internal.cdi.LeaderTest.Diary;
import jakarta.enterprise.context.SessionScoped;
import jakarta.inject.Inject;
import java.io.Serializable;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What configuration does to {@code @Leader}, and the checks that need configuration. */
class LeaderSettingsTest {
  private static final String CLASS = Outbox.class.getName() + "/Leader/";
  private static final String METHOD = Outbox.class.getName() + "/relay/Leader/";

  static class Outbox {
    @Inject Diary diary;

    @Inject
    @LockName("${app.tenant:main}:outbox")
    Leadership election;

    @Leader(value = "${app.tenant:main}:outbox", lease = "${app.lease:}")
    void relay(Hold hold) throws InterruptedException {
      diary.lead(hold);
    }
  }

  private static App outbox() {
    return new App(Diary.class, Outbox.class);
  }

  private static void assertLeads(App unstarted, String name, Duration lease) throws Exception {
    try (App app = unstarted.start()) {
      Hold hold = app.get(Diary.class).nextTerm();
      assertThat(hold.names()).containsExactly(name);
      assertThat(hold.remaining()).isBetween(lease.dividedBy(2), lease);
      assertThat(app.get(Outbox.class).election.isLeader()).isTrue();
    }
  }

  @Test
  void theLeaseIsTenSecondsByDefault() throws Exception {
    assertLeads(outbox(), "main:outbox", ofSeconds(10));
  }

  @Test
  void membersTakePlaceholders() throws Exception {
    App app = outbox().with("app.tenant", "acme").with("app.lease", "60s");
    assertLeads(app, "acme:outbox", Duration.ofMinutes(1));
  }

  @Test
  void aMethodsOverrideWinsAndARenamedElectionIsStillInjected() throws Exception {
    App app =
        outbox()
            .with(CLASS + "value", "renamed")
            .with(CLASS + "lease", "30s")
            .with(METHOD + "lease", "5 min");
    assertLeads(app, "renamed", Duration.ofMinutes(5));
  }

  @ParameterizedTest
  @CsvSource({
    "false,,,false",
    "' FALSE ',,,false",
    ",False,,false",
    ",,false,false",
    "true,false,,false",
    ",true,false,false",
    "false,true,,true",
    "false,false,' True',true"
  })
  void theMostSpecificSwitchWins(String all, String ofClass, String ofMethod, boolean leads)
      throws Exception {
    App configured =
        outbox()
            .with("Leader/enabled", all == null ? "" : all)
            .with(CLASS + "enabled", ofClass == null ? "" : ofClass)
            .with(METHOD + "enabled", ofMethod == null ? "" : ofMethod);
    try (App app = configured.start();
        Leadership election = app.get(Outbox.class).election) {
      Hold hold = app.get(Diary.class).terms.poll(leads ? 20_000 : 300, MILLISECONDS);

      assertThat(hold != null).isEqualTo(leads);
      assertThat(election.isLeader()).isEqualTo(leads);
      assertThat(app.isLocked("main:outbox")).isEqualTo(leads);
    }
  }

  @Test
  void wrongOverridesAreReportedTogether() {
    App app =
        outbox()
            .with("Leader/enabled", "no")
            .with(METHOD + "value", "outbox:#{id}")
            .with(CLASS + "lease", "10");
    assertThatThrownBy(app::start)
        .hasMessageContainingAll(
            "enabled = \"no\" (set by Leader/enabled): use true or false",
            "(set by " + METHOD + "value): a leader has no arguments to read",
            "(set by " + CLASS + "lease): '10' is ambiguous");
  }

  static class Overriding extends Outbox {
    @Override
    void relay(Hold hold) {}

    @Leader("main:outbox")
    void other() {}
  }

  @Test
  void anOverridingMethodAndAMisspeltKeyGetWarnings() {
    String key = Overriding.class.getName() + "/other/Leader/leaseTime";
    try (NameWarnings warnings = new NameWarnings()) {
      new App(Diary.class, Overriding.class).with(key, "5s").start().close();

      assertThat(warnings.about(Overriding.class, "relay"))
          .singleElement()
          .asString()
          .contains("overridden by one without it");
      assertThat(warnings.containing(key + " matches no member of any @Leader")).hasSize(1);
    }
  }

  @UseLockManager("jobs")
  static class Jobs {
    @Inject Diary diary;

    @Inject
    @LockName("report")
    @LockManagerName("jobs")
    Leadership election;

    @Leader("report")
    void onJobs(Hold hold) throws InterruptedException {
      diary.lead(hold);
    }

    @Leader("report")
    @UseLockManager("")
    void onTheDefault(Hold hold) throws InterruptedException {
      diary.lead(hold);
    }
  }

  @Test
  void oneNameIsAnElectionOnEachManager() {
    try (NameWarnings warnings = new NameWarnings();
        App app = new App(Diary.class, Jobs.class).withManager("jobs").start()) {
      until(() -> app.get(Diary.class).terms.size() == 2);

      app.get(Jobs.class).election.close();

      assertThat(app.locks("jobs").getLock("report").isLocked()).isFalse();
      assertThat(app.isLocked("report")).isTrue();
      assertThat(warnings.containing(Jobs.class.getName())).isEmpty();
    }
  }

  @Test
  void anUnknownManagerFailsTheDeploymentUnlessTheMethodIsOff() {
    assertThatThrownBy(new App(Diary.class, Jobs.class)::start)
        .hasMessageContainingAll(
            "1 problem", Jobs.class.getName() + ".onJobs(Hold)", "holdfast.managers.jobs.url");

    App off =
        new App(Diary.class, Jobs.class)
            .with(Jobs.class.getName() + "/onJobs/Leader/enabled", "false");
    try (App app = off.start()) {
      assertThat(app.get(Jobs.class).election.isLeader()).isFalse();
    }
  }

  static class SecondOutbox extends Outbox {}

  @Test
  void aNameThatOverridesHaveGivenToSeveralLeadersIsNotInjected() {
    App app =
        new App(Diary.class, Outbox.class, SecondOutbox.class)
            .with(CLASS + "value", "first")
            .with(SecondOutbox.class.getName() + "/Leader/value", "second");

    assertThatThrownBy(app::start).hasMessageContainingAll("several leaders", "[first, second]");
  }

  interface OnJobs {
    @UseLockManager("jobs")
    void run();
  }

  static class Implementation implements OnJobs {
    @Override
    @Leader("report")
    public void run() {}
  }

  @Test
  void aManagerThatOnlyAnInterfaceSelectsFailsTheDeployment() {
    assertThatThrownBy(new App(Implementation.class).withManager("jobs")::start)
        .hasMessageContainingAll("@UseLockManager on", "put it on the implementation");
  }

  static class Twin {
    @Leader("main:outbox")
    void relay() {}
  }

  @SessionScoped
  static class InSession implements Serializable {
    private static final long serialVersionUID = 1L;

    @Leader("session")
    void run() {}
  }

  static class Lost {
    @Inject
    @LockName("outbocks")
    Leadership misspelt;

    @Inject
    @LockName("session")
    @LockManagerName("jobs")
    Leadership elsewhere;
  }

  static class Unset {
    @Leader("${app.absent}")
    void run() {}
  }

  @Test
  void whatOnlyTheWholeApplicationShowsIsReportedTogether() {
    App app =
        new App(Diary.class, Outbox.class, Twin.class, InSession.class, Lost.class, Unset.class)
            .withManager("jobs");
    assertThatThrownBy(app::start)
        .hasMessageContainingAll(
            "5 problems",
            "Outbox.relay(Hold) has that name and manager too",
            "set " + Twin.class.getName() + "/relay/Leader/enabled=false",
            "InSession.run(): @SessionScoped is not active on a leader's thread",
            "Lost.misspelt, value = \"outbocks\": no @Leader method has the name 'outbocks'; use",
            "uses another manager; select it with @LockManagerName(\"\")",
            "Unset.run(), value = \"${app.absent}\": the setting 'app.absent' has no value");
  }

  @Test
  void ofTwoMethodsWithOneNameTheOneThatIsOnIsInjected() throws Exception {
    App app =
        new App(Diary.class, Outbox.class, Twin.class)
            .with(Twin.class.getName() + "/Leader/enabled", "false");
    assertLeads(app, "main:outbox", ofSeconds(10));
  }
}
