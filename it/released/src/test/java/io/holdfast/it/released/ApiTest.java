package io.holdfast.it.released;

import static io.holdfast.it.released.Version.NEW;
import static io.holdfast.it.released.Version.OLD;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.testing.ChildJvm;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.filter.JavaDocLikeClassFilter;
import japicmp.filter.JavadocLikePackageFilter;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiClassType.ClassType;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/**
 * A program written against the release keeps working. Checks the types with japicmp, and also
 * annotation members, settings and metric names.
 */
class ApiTest {
  private static final String EXTENSION = "io.holdfast.internal.cdi.HoldfastExtension";
  private static final String IN_MEMORY = "holdfast.url=memory:";

  @Test
  void releasedTypesStayCompatibleInBinaryAndInSource() {
    List<JApiClass> types = compareJars();
    assertThat(types)
        .extracting(JApiClass::getFullyQualifiedName)
        .contains("io.holdfast.LockManager", "io.holdfast.LockInfo$Holder", EXTENSION);

    List<JApiClass> broken = new ArrayList<>(types);
    broken.removeIf(type -> type.isBinaryCompatible() && type.isSourceCompatible());
    assertThat(broken).withFailMessage(() -> describe(broken)).isEmpty();
  }

  /** Even a member with a default breaks users' {@code AnnotationLiteral}s. */
  @Test
  void releasedAnnotationsGainNoMembers() {
    List<JApiClass> annotations = new ArrayList<>(compareJars());
    annotations.removeIf(
        type ->
            !type.getClassType().getOldTypeOptional().equals(Optional.of(ClassType.ANNOTATION)));

    assertThat(annotations)
        .isNotEmpty()
        .flatExtracting(JApiClass::getMethods)
        .filteredOn(member -> member.getChangeStatus() == JApiChangeStatus.NEW)
        .extracting(
            member -> member.getjApiClass().getFullyQualifiedName() + "." + member.getName())
        .isEmpty();
  }

  @Test
  void releasedSettingsAreKnownAndTheirDefaultsAreValid() throws Exception {
    List<String> settings = releasedSettings();
    assertThat(settings).contains("holdfast.lease=30s");
    settings.add(IN_MEMORY);
    // Shows that a key that has gone would be warned of.
    settings.add("holdfast.never-released=1");

    assertThat(printed(NEW, "warning", settings))
        .singleElement()
        .asString()
        .contains("holdfast.never-released");
  }

  @Test
  void releasedMetricsKeepTheirNamesTypesAndTags() throws Exception {
    List<String> released = printed(OLD, "metric", List.of(IN_MEMORY));
    assertThat(released).contains("metric holdfast.lock.wait TIMER outcome=granted");

    released.removeAll(printed(NEW, "metric", List.of(IN_MEMORY)));
    assertThat(released).as("metrics that have gone").isEmpty();
  }

  private static List<JApiClass> compareJars() {
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.getFilters().getIncludes().add(new JavadocLikePackageFilter("io.holdfast", true));
    options.getFilters().getIncludes().add(new JavaDocLikeClassFilter(EXTENSION));
    // A new type may build on an optional API that is not on this class path.
    options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);
    return new JarArchiveComparator(options)
        .compare(new JApiCmpArchive(OLD.jar(), "old"), new JApiCmpArchive(NEW.jar(), "new"));
  }

  private static String describe(List<JApiClass> broken) {
    Options options = Options.newDefault();
    options.setOutputOnlyModifications(true);
    return new StdoutOutputGenerator(options, new ArrayList<>(broken)).generate();
  }

  /** Each {@code key=default}, from the release's own table of settings. */
  private static List<String> releasedSettings() throws Exception {
    try (URLClassLoader jar = new URLClassLoader(new URL[] {OLD.jar().toURI().toURL()})) {
      Class<?> keys = jar.loadClass("io.holdfast.internal.config.Key");
      Method defaultText = keys.getDeclaredMethod("defaultText");
      defaultText.setAccessible(true);
      List<String> settings = new ArrayList<>();
      for (Object key : keys.getEnumConstants()) {
        settings.add(key + "=" + defaultText.invoke(key));
      }
      return settings;
    }
  }

  /** The different lines of one kind that {@link NamesProgram} prints. */
  private static List<String> printed(Version version, String kind, List<String> settings)
      throws InterruptedException {
    List<String> withMicrometer = List.of(System.getProperty("java.class.path"));
    List<String> lines = new ArrayList<>();
    try (ChildJvm jvm = version.start(NamesProgram.class, withMicrometer, settings)) {
      for (String line = jvm.readLine(); !line.equals("end"); line = jvm.readLine()) {
        if (line.startsWith(kind) && !lines.contains(line)) {
          lines.add(line);
        }
      }
    }
    return lines;
  }
}
