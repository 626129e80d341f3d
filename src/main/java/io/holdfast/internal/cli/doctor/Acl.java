package io.holdfast.internal.cli.doctor;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.holdfast.internal.config.Settings;
import java.util.List;
import java.util.Locale;

/** The {@code ACL SETUSER} commands that give the manager's user a further right. */
final class Acl {
  static final String HOW =
      "As an administrator, allow that, and keep it in the server's ACL file:";

  private final String user;
  private final String prefix;

  Acl(Settings settings) {
    user = requireNonNullElse(settings.endpoints().get(0).user(), "default");
    // A pattern cannot contain white space.
    prefix = settings.prefix().replaceAll("[*?\\[\\]\\\\]", "\\\\$0").replaceAll("\\s", "?");
  }

  String commands(List<String> names) {
    return setUser(
        names.stream().map(name -> "+" + name.toLowerCase(Locale.ROOT)).collect(joining(" ")));
  }

  String keys() {
    return setUser(quote("~" + prefix + "*"));
  }

  String channels() {
    return setUser(quote("&" + prefix + "client:*"));
  }

  private String setUser(String rules) {
    return "ACL SETUSER " + quote(user) + " " + rules;
  }

  /** As {@code redis-cli} reads a word. */
  private static String quote(String word) {
    return word.matches("[^\\s\"'\\\\]+")
        ? word
        : "\"" + word.replaceAll("[\"\\\\]", "\\\\$0") + "\"";
  }
}
