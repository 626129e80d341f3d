package io.holdfast.internal.cdi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.holdfast.Locked;
import io.holdfast.internal.cdi.Misuses.Says;
import jakarta.annotation.PostConstruct;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.build.compatible.spi.BeanInfo;
import jakarta.enterprise.inject.build.compatible.spi.SyntheticBeanBuilder;
import jakarta.enterprise.inject.build.compatible.spi.SyntheticComponents;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.lang.model.declarations.ClassInfo;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DeploymentChecksTest {
  private static String report;

  static Class<?>[] misuses() {
    return Arrays.stream(Misuses.class.getDeclaredClasses())
        .filter(type -> type.isAnnotationPresent(Says.class))
        .toArray(Class<?>[]::new);
  }

  @BeforeAll
  static void deployEveryMisuseAtOnce() {
    Throwable failure = catchThrowable(() -> new App(misuses()).with(new FenceDatabase()).start());
    assertThat(failure).isInstanceOf(DeploymentException.class);
    report = failure.getMessage();
  }

  @ParameterizedTest
  @MethodSource("misuses")
  void namesTheBeanAndTheRemedy(Class<?> bean) {
    assertThat(report.lines())
        .anySatisfy(
            line ->
                assertThat(line)
                    .contains(bean.getName() + ".")
                    .contains(bean.getAnnotation(Says.class).value()));
  }

  @Test
  void aBuildFailsWithTheSameMessage() {
    assertThatThrownBy(() -> build(misuses()))
        .isInstanceOf(DeploymentException.class)
        .hasMessage(report);
  }

  static class NeedsConfig {
    @Locked(value = "${app.name}:#{id}", waitTime = "${app.wait}", leaseTime = "${app.lease:soon}")
    void run(int id) {}
  }

  @Test
  void aBuildLeavesConfigurationToStartUp() {
    assertThat(build(NeedsConfig.class, String.class)).containsExactly(NeedsConfig.class.getName());
  }

  static class Doubtful {
    @Locked("order:#id:#{day}")
    void run(int id, Date day) {}
  }

  @Test
  void aBuildLeavesWarningsToStartUpSoThatEachIsLoggedOnce() {
    try (NameWarnings warnings = new NameWarnings()) {
      assertThat(build(Doubtful.class)).containsExactly(Doubtful.class.getName());
      assertThat(warnings.about(Doubtful.class)).isEmpty();
      new App(Doubtful.class).start().close();
      assertThat(warnings.about(Doubtful.class)).hasSize(2);
    }
  }

  @Test
  void reportsSettingsPlaceholdersAndOverridesTogether() {
    String prefix = NeedsConfig.class.getName() + "/run/Locked/";
    App app =
        new App(NeedsConfig.class)
            .with("holdfast.lease", "30")
            .with("app.wait", "soonish")
            .with(prefix + "permits", "many")
            .with(prefix + "mode", "reed")
            .with(prefix + "holdAtLeast", "${app.absent}");
    assertThatThrownBy(app::start)
        .hasMessageContainingAll(
            "7 problems",
            "holdfast.lease",
            "the setting 'app.name' has no value",
            "soonish",
            "leaseTime = \"${app.lease:soon}\"",
            "permits = \"many\" (set by " + prefix + "permits)",
            "use one of [WRITE, READ]",
            prefix + "holdAtLeast has a ${...} reference");
  }

  @Test
  void neitherAnEmptyListNorADanglingReferenceFallsBackOnADefault() {
    String key = NeedsConfig.class.getName() + "/Locked/value";
    App app =
        new App(NeedsConfig.class)
            .with(key, ",")
            .with("app.wait", "1s")
            .with("app.lease", "${app.absent}");
    assertThatThrownBy(app::start)
        .hasMessageContainingAll(
            "2 problems",
            "(set by " + key + "): it names no lock",
            "app.lease has a ${...} reference");
  }

  @Test
  void aMissingUrlFailsDeployment() {
    assertThatThrownBy(() -> new App(Object.class).with("holdfast.url", "").start())
        .isInstanceOf(DeploymentException.class)
        .hasMessageContaining("holdfast.url");
  }

  static class Counted {
    @Locked(permits = 2)
    void run() {}
  }

  @Test
  void refusesAKindThatTheSettingsCannotOffer() {
    App app =
        new App(Counted.class)
            .with("holdfast.url", "redis://127.0.0.1:1")
            .with("holdfast.redisson.interop", "true");
    assertThatThrownBy(app::start)
        .hasMessageContainingAll("Counted.run()", "permits = 2", "holdfast.redisson.interop");
  }

  @ApplicationScoped
  static class FinalMethod {
    @Locked
    final void run() {}
  }

  static final class FinalClass {
    @Locked
    void run() {}
  }

  @Test
  void reportsFinalMembersWithTheRestBeforeWeldDoes() {
    assertThatThrownBy(
            () -> new App(FinalMethod.class, FinalClass.class, Misuses.NoPermits.class).start())
        .hasMessageContainingAll("3 problems", "a final method", "a final class", "permits = 0");
  }

  @Alternative
  static class NotEnabled {
    @Locked("${app.absent}")
    void run() {}
  }

  @Locked("#{id}")
  static class WithHelpers {
    String run(int id) {
      return helper() + id;
    }

    @PostConstruct
    void init() {}

    private String helper() {
      return utility();
    }

    static String utility() {
      return "ran ";
    }
  }

  @Test
  void leavesAloneWhatTheContainerWillNeverIntercept() {
    try (App app = new App(NotEnabled.class, WithHelpers.class).start()) {
      assertThat(app.get(WithHelpers.class).run(1)).isEqualTo("ran 1");
    }
  }

  /** Drives the build compatible extension, and returns the classes it leaves for start-up. */
  private static List<String> build(Class<?>... beans) {
    HoldfastBuildExtension extension = new HoldfastBuildExtension();
    for (Class<?> bean : beans) {
      ClassInfo type = stub(ClassInfo.class, Map.of("name", bean.getName()));
      extension.collect(
          stub(
              BeanInfo.class,
              Map.of("isClassBean", true, "isInterceptor", false, "declaringClass", type)));
    }
    List<String> recorded = new ArrayList<>();
    Object builder =
        Proxy.newProxyInstance(
            App.class.getClassLoader(),
            new Class<?>[] {SyntheticBeanBuilder.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("withParam")) {
                recorded.addAll(List.of((String[]) arguments[1]));
              }
              return proxy;
            });
    extension.addRuntime(stub(SyntheticComponents.class, Map.of("addBean", builder)));
    return recorded;
  }

  private static <T> T stub(Class<T> type, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            App.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> answers.get(method.getName())));
  }
}
