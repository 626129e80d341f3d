package io.holdfast.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringTokenizer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Keeps the README and docs/ in step with the code.
 *
 * <p>Every Java block is compiled, with the imports and variables that {@link Example} supplies. An
 * HTML comment before a block may declare more, as {@code <!-- given: DataSource db; -->}. A block
 * that needs other libraries names the file it is quoted from, as {@code <!-- from: it/…/X.java
 * -->}, and is compared with that instead.
 */
class ManualTest {
  private static final Pattern BLOCK =
      Pattern.compile("(?s)(?:<!--\\s*(given|from):([^`]*?)-->\\s*)?```java *\\R(.*?)```");
  private static final Pattern CODE = Pattern.compile("(?s)```.*?```");
  private static final Pattern LINK = Pattern.compile("]\\(([^:)#\\s]*)(?:#([^)]+))?\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

  @TempDir Path classes;

  @Test
  void everyExampleCompiles() throws IOException {
    List<Example> examples = new ArrayList<>();
    for (Path page : pages()) {
      String text = Files.readString(page);
      for (MatchResult block : BLOCK.matcher(text).results().toList()) {
        if (!"from".equals(block.group(1))) {
          String where = page + ":" + text.substring(0, block.start(3)).lines().count();
          examples.add(new Example(where, Objects.toString(block.group(2), ""), block.group(3)));
        }
      }
    }

    assertThat(examples).isNotEmpty();
    assertThat(errors(examples)).isEmpty();
  }

  @Test
  void aWrongExampleIsReportedWithItsPlace() throws IOException {
    assertThat(errors(List.of(new Example("page.md:7", "", "lock.lockForever();"))))
        .singleElement()
        .asString()
        .contains("page.md:7", "lockForever");
  }

  @Test
  void everyExcerptIsStillInItsFile() throws IOException {
    for (Path page : pages()) {
      for (MatchResult block : BLOCK.matcher(Files.readString(page)).results().toList()) {
        if ("from".equals(block.group(1))) {
          assertThat(Files.readString(Path.of(block.group(2).strip())))
              .as("the file that %s quotes", page)
              .containsIgnoringWhitespaces(block.group(3));
        }
      }
    }
  }

  @Test
  void everyLinkWithinTheProjectLeadsSomewhere() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Path page : pages()) {
      for (MatchResult link : LINK.matcher(prose(page)).results().toList()) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        String anchor = link.group(2);
        if (!Files.exists(target) || (anchor != null && !anchors(target).contains(anchor))) {
          broken.add(page + " " + link.group());
        }
      }
    }

    assertThat(broken).isEmpty();
  }

  /** Counts as {@code wc -w} does. Detail that does not fit belongs in the Javadoc. */
  @Test
  void theManualHasNoMoreThan17000Words() throws IOException {
    int words = 0;
    for (Path page : pages()) {
      words += new StringTokenizer(Files.readString(page)).countTokens();
    }

    assertThat(words).isLessThanOrEqualTo(17_000);
  }

  private List<String> errors(List<Example> examples) throws IOException {
    List<JavaFileObject> sources = new ArrayList<>();
    for (Example example : examples) {
      sources.add(example.source());
    }
    DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
    List<String> options = List.of("-proc:none", "-d", classes.toString());
    ToolProvider.getSystemJavaCompiler().getTask(null, null, found, options, null, sources).call();
    return found.getDiagnostics().stream()
        .filter(each -> each.getKind() == Diagnostic.Kind.ERROR)
        .map(each -> each.getSource().getName() + ": " + each.getMessage(Locale.ROOT))
        .toList();
  }

  private static List<Path> pages() throws IOException {
    try (Stream<Path> top = Files.list(Path.of(""));
        Stream<Path> docs = Files.list(Path.of("docs"))) {
      return Stream.concat(top, docs).filter(path -> path.toString().endsWith(".md")).toList();
    }
  }

  private static String prose(Path page) throws IOException {
    return CODE.matcher(Files.readString(page)).replaceAll("");
  }

  private static List<String> anchors(Path page) throws IOException {
    return HEADING
        .matcher(prose(page))
        .results()
        .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
        .map(title -> title.replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }
}
