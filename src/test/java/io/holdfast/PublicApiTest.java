package io.holdfast;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the public API against a committed listing, so that nothing goes or comes by accident. */
class PublicApiTest {
  private static final Path LISTING = Path.of("src/test/resources/public-api.txt");
  private static final Path ACTUAL = Path.of("target/public-api.txt");

  private final Set<String> lines = new TreeSet<>();

  @Test
  void theApiIsAsListed() throws IOException, ClassNotFoundException {
    try (Stream<Path> files = Files.list(Path.of("src/main/java/io/holdfast"))) {
      for (String file : files.map(path -> path.getFileName().toString()).toList()) {
        if (file.matches("\\w+\\.java")) {
          describe(Class.forName("io.holdfast." + file.replace(".java", "")));
        }
      }
    }
    Files.write(ACTUAL, lines);
    List<String> listed = Files.readAllLines(LISTING);

    assertThat(listed.stream().filter(line -> !lines.contains(line)))
        .as("Members that have gone or changed, which breaks users' code")
        .isEmpty();
    assertThat(lines.stream().filter(line -> !listed.contains(line)))
        .as("New members. To keep them for good, copy %s to %s", ACTUAL, LISTING)
        .isEmpty();
  }

  private void describe(Class<?> type) {
    if (!isVisible(type.getModifiers())) {
      return;
    }
    add(type, type.toGenericString());
    List<Type> supertypes = new ArrayList<>(List.of(type.getGenericInterfaces()));
    if (type.getSuperclass() != null) {
      supertypes.add(type.getGenericSuperclass());
    }
    supertypes.forEach(supertype -> add(type, "is a " + supertype.getTypeName()));
    Stream.<Member[]>of(
            type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
        .flatMap(Arrays::stream)
        .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
        .forEach(member -> add(type, signature(member).replace(type.getName() + ".", "")));
    Arrays.stream(type.getDeclaredClasses()).forEach(this::describe);
  }

  private static String signature(Member member) {
    if (member instanceof Method method) {
      Object value = method.getDefaultValue();
      return method.toGenericString()
          + (value == null ? "" : " default " + Arrays.deepToString(new Object[] {value}));
    }
    return member instanceof Field field
        ? field.toGenericString()
        : ((Constructor<?>) member).toGenericString();
  }

  private void add(Class<?> type, String text) {
    lines.add((type.getName() + ": " + text).replaceAll("io\\.holdfast\\.|java\\.lang\\.", ""));
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }
}
