package io.holdfast.internal.cdi.template;

import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds fixed text that was probably meant to read an argument, in the syntax of Spring, JAX-RS, a
 * shell or a format string. Such a name is valid, but gives every call the same lock.
 */
public final class Typos {
  private static final String WORD = "[\\p{L}\\p{N}_]+";
  private static final String PATH = "(" + WORD + "(?:\\." + WORD + "(?:\\(\\))?|\\[[*\\d]])*)";
  private static final Pattern ROOT = Pattern.compile(WORD);
  private static final Pattern EXPRESSION = Pattern.compile("#\\{\\s*(" + WORD + ")[^}]*}");
  private static final Pattern FORMAT = Pattern.compile("%[sd](?!\\w)|\\{}");

  /** Each alternative has one group. The first consumes real expressions, to keep them whole. */
  private static final Pattern CANDIDATE =
      Pattern.compile(
          String.join(
              "|",
              EXPRESSION.pattern(),
              "\\$\\{\\s*" + PATH + "\\s*(?::[^{}]*)?}",
              "\\{\\{\\s*" + PATH + "\\s*}}",
              "(?:#\\s+|%)?\\{\\s*" + PATH + "\\s*}",
              "[#$][(\\[]\\s*" + PATH + "\\s*[)\\]]",
              "[#$]" + PATH));

  private final List<String> names;
  private final Method method;
  private final TypeRef bean;

  /**
   * @param names all of the method's templates
   */
  public Typos(List<String> names, Method method, TypeRef bean) {
    this.names = names;
    this.method = method;
    this.bean = bean;
  }

  /** The template that was probably meant, if it is not the given one. */
  public Optional<String> likely(String name) {
    String likely = mendAll(name, name);
    if (!likely.contains("#{")) {
      for (int i = 0; i < method.getParameterCount(); i++) {
        Parameter parameter = method.getParameters()[i];
        String root = parameter.isNamePresent() ? parameter.getName() : Integer.toString(i);
        likely = FORMAT.matcher(likely).replaceFirst(Matcher.quoteReplacement("#{" + root + "}"));
      }
    }
    if (likely.equals(name)) {
      return Optional.empty();
    }
    // Spring's expressions join quoted text with a plus.
    boolean joined = likely.contains("'") && likely.contains("+");
    return Optional.of(joined ? likely.replaceAll("\\s*\\+\\s*|'", "") : likely);
  }

  /** The same for the text that the name's placeholders supply, which is never evaluated. */
  public Optional<String> likelyOnceExpanded(String name, ConfigText config) {
    StringBuilder expanded = new StringBuilder();
    for (ConfigText.Piece piece : config.split(name, true)) {
      String text = piece.text();
      expanded.append(piece.expression() ? "#{" + text + "}" : text.replace("#{", "# {"));
    }
    return likely(expanded.toString());
  }

  private String mendAll(String text, String name) {
    return CANDIDATE.matcher(text).replaceAll(m -> Matcher.quoteReplacement(mend(m, name)));
  }

  private String mend(MatchResult match, String name) {
    String written = match.group();
    if (match.group(1) != null) {
      return written;
    }
    int group = 2;
    while (match.group(group) == null) {
      group++;
    }
    String path = normalize(match.group(group));
    String root = ROOT.matcher(path).results().findFirst().orElseThrow().group();
    int parameter = Expression.indexOf(root, method);
    boolean compiles = compiles(path);
    if (written.startsWith("${") && (parameter < 0 || !(compiles || path.equals(root)))) {
      // A real setting, as is ${order.prefix} beside a parameter 'order'. Its default is a
      // template.
      int end = match.end(group) - match.start();
      return written.substring(0, end) + mendAll(written.substring(end), name);
    }
    if (parameter < 0) {
      return written;
    }
    if ((path.equals(root) || !compiles) && isLabel(written, parameter, name)) {
      return written;
    }
    // Without a closing bracket, the path may have run on into text, as in #id.lock.
    boolean open = match.end(group) == match.end();
    for (int end = path.length(); end > 0; end = open ? path.lastIndexOf('.', end - 1) : 0) {
      for (String start : List.of(path.substring(0, end), path.substring(0, end) + "[*]")) {
        if (compiles(start)) {
          return "#{" + start + "}" + path.substring(end);
        }
      }
    }
    return "#{" + path + "}";
  }

  /** Whether it stands beside a real use of the parameter, as in {@code {order}:#{order.id}}. */
  private boolean isLabel(String written, int parameter, String name) {
    return reads(name, parameter)
        || names.stream().anyMatch(other -> other.contains(written) && reads(other, parameter));
  }

  private boolean reads(String name, int parameter) {
    return EXPRESSION
        .matcher(name)
        .results()
        .anyMatch(expression -> Expression.indexOf(expression.group(1), method) == parameter);
  }

  /** Rewrites Spring's positions and Java's calls as a path of ours. */
  private String normalize(String path) {
    String plain =
        Pattern.compile("\\.get(\\p{Lu})(?=\\w*\\(\\))")
            .matcher(path)
            .replaceAll(getter -> "." + getter.group(1).toLowerCase(Locale.ROOT))
            .replace("()", "");
    return Expression.indexOf(plain.split("[.\\[]", -1)[0], method) >= 0
        ? plain
        : plain.replaceFirst("^(?:(?:p|a|arg)(\\d+)\\b|(?:root\\.)?args\\[(\\d)])", "$1$2");
  }

  private boolean compiles(String path) {
    try {
      Expression.compile(path, method, bean, warning -> {});
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }
}
