package io.holdfast;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.CanBeAnnotated;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.holdfast.internal.store.Server;
import io.holdfast.internal.store.Store;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** The shape of the code, as docs/contributing.md describes it. */
class ArchitectureTest {
  private static final String INTERNAL = "io.holdfast.internal";
  private static final String ENGINE = INTERNAL + ".engine";
  private static final String STATE = ENGINE + ".state";
  private static final String REDIS = INTERNAL + ".redis";

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .importUrl(LockManager.class.getProtectionDomain().getCodeSource().getLocation());

  @Test
  void theEnginesLayersDependInOneDirection() {
    assertEachUsesOnlyLaterOnes(
        ENGINE, ENGINE + ".deadlock", ENGINE + ".hold", ENGINE + ".runtime", STATE);
  }

  @Test
  void soDoTheRedisStores() {
    assertEachUsesOnlyLaterOnes(
        REDIS, REDIS + ".interop", REDIS + ".scripts", REDIS + ".topology", REDIS + ".transport");
  }

  @Test
  void noPackageUnderInternalIsPartOfACycle() {
    slices().matching(INTERNAL + ".(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void theEngineKnowsNeitherContainersNorRedis() {
    classes()
        .that()
        .resideInAPackage(ENGINE + "..")
        .should()
        .onlyDependOnClassesThat()
        .resideOutsideOfPackages("jakarta..", "redis..", REDIS + "..", INTERNAL + ".cdi..")
        .check(PRODUCT);
  }

  /** The library's jar has neither of them. */
  @Test
  void nothingElseUsesTheCommandLineOrPicocli() {
    noClasses()
        .that()
        .resideOutsideOfPackage(INTERNAL + ".cli..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(INTERNAL + ".cli..", "picocli..")
        .check(PRODUCT);
  }

  /** An application's own Jedis takes the place of ours, and such parts differ between them. */
  @Test
  void nothingUsesWhatJedisMarksAsExperimentalOrInternal() {
    JavaClasses jedis = new ClassFileImporter().importPackages("redis.clients.jedis");
    Set<String> unstable = new HashSet<>();
    for (JavaClass type : jedis) {
      if (isUnstable(type)) {
        unstable.add(type.getName());
      }
      type.getMembers().stream()
          .filter(ArchitectureTest::isUnstable)
          .forEach(member -> unstable.add(member.getFullName()));
    }
    Set<String> used = new HashSet<>();
    for (JavaClass type : PRODUCT) {
      type.getDirectDependenciesFromSelf().forEach(on -> used.add(on.getTargetClass().getName()));
      type.getAccessesFromSelf().forEach(access -> used.add(access.getTarget().getFullName()));
    }

    assertThat(unstable).contains("redis.clients.jedis.PushConsumerChain");
    assertThat(used).contains("redis.clients.jedis.Connection");
    assertThat(used).filteredOn(unstable::contains).isEmpty();
  }

  @Test
  void theStateMachineHasNoThreadClockIoLogOrRandomness() {
    Set<String> banned =
        Set.of(
            "java.util.concurrent.",
            "java.util.random.",
            "java.util.Random",
            "java.util.UUID",
            "java.util.Timer",
            "java.util.logging.",
            "java.lang.Thread",
            "java.lang.System",
            "java.time.Clock",
            Instant.class.getName(),
            "java.security.",
            "java.io.",
            "java.nio.",
            "java.net.",
            INTERNAL + ".concurrent.");
    Set<String> used =
        PRODUCT.stream()
            .filter(type -> type.getPackageName().equals(STATE))
            .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
            .map(dependency -> dependency.getTargetClass().getName())
            .filter(name -> !name.equals(TimeUnit.class.getName()))
            .collect(toSet());

    assertThat(used)
        .isNotEmpty()
        .doesNotContain(Store.class.getName(), Server.class.getName())
        .noneMatch(name -> banned.stream().anyMatch(name::startsWith));
    noClasses()
        .that()
        .resideInAPackage(STATE)
        .should()
        .callMethod(Math.class, "random")
        .check(PRODUCT);
    noMethods()
        .that()
        .areDeclaredInClassesThat()
        .resideInAPackage(STATE)
        .should()
        .haveModifier(JavaModifier.SYNCHRONIZED)
        .check(PRODUCT);
  }

  @Test
  void noFileOfTheEngineWritesAnothersFields() {
    fields()
        .that()
        .areDeclaredInClassesThat()
        .resideInAPackage(ENGINE + "..")
        .and()
        .areNotFinal()
        .should()
        .bePrivate()
        .check(PRODUCT);
  }

  @Test
  void noCycleInTheEngineHasMoreThanFourFiles() {
    Map<String, Set<String>> uses = new HashMap<>();
    for (JavaClass type : PRODUCT) {
      if (type.getName().startsWith(ENGINE)) {
        Set<String> used = uses.computeIfAbsent(fileOf(type), file -> new HashSet<>());
        type.getDirectDependenciesFromSelf().forEach(on -> used.add(fileOf(on.getTargetClass())));
      }
    }
    assertThat(uses).isNotEmpty();
    for (String file : uses.keySet()) {
      assertThat(reachable(file, uses))
          .filteredOn(other -> reachable(other, uses).contains(file))
          .as("the files that use, and are used by, %s", file)
          .hasSizeLessThanOrEqualTo(4);
    }
  }

  private static void assertEachUsesOnlyLaterOnes(String... layers) {
    for (int lower = 1; lower < layers.length; lower++) {
      for (int upper = 0; upper < lower; upper++) {
        noClasses()
            .that()
            .resideInAPackage(layers[lower])
            .should()
            .dependOnClassesThat()
            .resideInAPackage(layers[upper])
            .check(PRODUCT);
      }
    }
  }

  private static boolean isUnstable(CanBeAnnotated part) {
    return part.isAnnotatedWith("redis.clients.jedis.annots.Experimental")
        || part.isAnnotatedWith("redis.clients.jedis.annots.Internal");
  }

  private static String fileOf(JavaClass type) {
    return type.getBaseComponentType().getName().replaceFirst("\\$.*", "");
  }

  private static Set<String> reachable(String start, Map<String, Set<String>> uses) {
    Set<String> seen = new HashSet<>(Set.of(start));
    Deque<String> open = new ArrayDeque<>(seen);
    while (!open.isEmpty()) {
      uses.getOrDefault(open.remove(), Set.of()).stream().filter(seen::add).forEach(open::add);
    }
    return seen;
  }
}
