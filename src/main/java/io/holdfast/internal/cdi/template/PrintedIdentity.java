package io.holdfast.internal.cdi.template;

import java.io.File;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An object that a value's text shows as {@code Class@hash}.
 *
 * <p>That form alone proves nothing, as data can look the same. So the value is searched for where
 * the digits come from: an object with that identity hash proves an identity, and a string or
 * number with those digits proves data. Only if neither is found, as behind a proxy, does the class
 * that the text names decide.
 *
 * @param certain false if the class has a {@code hashCode()} of its own, which may be stable
 */
record PrintedIdentity(String typeName, boolean certain) {
  /** Longer text is no valid name, whatever is in it. */
  private static final int LONGEST = 1_024;

  /** One identity hash in 32,768 is shorter, but much ordinary text is. */
  private static final Pattern HASH = Pattern.compile("@([0-9a-f]{5,8})");

  private static final Pattern ARRAY_OR_LAMBDA =
      Pattern.compile("(\\[[ZBCSIJFD]|\\[L[\\w.$]+;|\\$\\$Lambda[$\\d]*/\\w+)$");
  private static final Pattern CLASS_NAME =
      Pattern.compile("([\\p{L}\\w]+\\.)*\\p{Lu}[\\p{L}\\w$]*");

  /** Digits that may be a hash, and all the text before their {@code @}. */
  private record Suspect(String before, String digits) {}

  static @Nullable PrintedIdentity in(Object value, String text) {
    if (text.indexOf('@') < 0) {
      return null;
    }
    List<Suspect> suspects = new ArrayList<>();
    Matcher hash = HASH.matcher(text).region(0, Math.min(text.length(), LONGEST));
    while (hash.find()) {
      suspects.add(new Suspect(text.substring(0, hash.start()), hash.group(1)));
    }
    return suspects.isEmpty() ? null : trace(value, suspects);
  }

  private static @Nullable PrintedIdentity trace(Object value, List<Suspect> suspects) {
    Set<ClassLoader> loaders = new LinkedHashSet<>();
    boolean proxied = false;
    Contents contents = new Contents(value, (field, content) -> true);
    for (Object part = contents.next(); part != null; part = contents.next()) {
      Class<?> type = part.getClass();
      // Entities often return their class's hash, which is an identity too.
      if (hasHashOf(part, suspects) || hasHashOf(type, suspects)) {
        return new PrintedIdentity(type.getTypeName(), true);
      }
      String data = data(part);
      suspects.removeIf(suspect -> data.contains(suspect.digits()));
      if (suspects.isEmpty()) {
        return null;
      }
      proxied |= type.getName().contains("Proxy");
      loaders.add(type.getClassLoader());
    }
    loaders.add(Thread.currentThread().getContextClassLoader());
    PrintedIdentity possible = null;
    for (Suspect suspect : suspects) {
      PrintedIdentity named = named(suspect.before(), loaders, proxied);
      if (named != null && named.certain()) {
        return named;
      }
      possible = named == null ? possible : named;
    }
    return possible;
  }

  private static boolean hasHashOf(Object object, List<Suspect> suspects) {
    String hash = Integer.toHexString(System.identityHashCode(object));
    // The text may go on with more digits.
    return hash.length() >= 5 && suspects.stream().anyMatch(s -> s.digits().startsWith(hash));
  }

  /** The text that a piece of plain data can contribute; empty for any other object. */
  private static String data(Object part) {
    if (!Contents.printedByJdk(part.getClass()) || Identities.printedBy(part.getClass())) {
      return "";
    }
    if (part instanceof Number number) {
      return number + " " + Long.toHexString(number.longValue());
    }
    boolean text =
        part instanceof CharSequence
            || part instanceof UUID
            || part instanceof URI
            || part instanceof URL
            || part instanceof Path
            || part instanceof File;
    return text ? part.toString() : "";
  }

  /** Judges by the class whose name ends the text. */
  private static @Nullable PrintedIdentity named(
      String text, Set<ClassLoader> loaders, boolean proxied) {
    Matcher unloadable = ARRAY_OR_LAMBDA.matcher(text);
    if (unloadable.find()) {
      return new PrintedIdentity(unloadable.group().startsWith("[") ? "array" : "lambda", true);
    }
    int start = text.length();
    while (start > 0 && isNamePart(text.charAt(start - 1))) {
      start--;
    }
    Class<?> type = load(text.substring(start), loaders);
    while (type == null && proxied && ++start < text.length()) {
      type = load(text.substring(start), loaders); // Other text may run into the name.
    }
    // A class's own toString() may print its name and a digest. If it called super.toString(),
    // the search would have found the object, unless a proxy hid it.
    if (type == null || !(proxied || Identities.printedBy(type))) {
      return null;
    }
    boolean certain = Identities.hashedBy(type);
    return certain || Identities.printedBy(type)
        ? new PrintedIdentity(type.getName(), certain)
        : null;
  }

  private static boolean isNamePart(char c) {
    return c == '.' || Character.isJavaIdentifierPart(c);
  }

  private static @Nullable Class<?> load(String name, Set<ClassLoader> loaders) {
    // Class loaders remember every name that they are asked for, so most text must not get there.
    if (!CLASS_NAME.matcher(name).matches()) {
      return null;
    }
    for (ClassLoader loader : loaders) {
      try {
        return Class.forName(name, false, loader);
      } catch (ClassNotFoundException | LinkageError absent) {
        // The next loader may have it.
      }
    }
    return null;
  }
}
