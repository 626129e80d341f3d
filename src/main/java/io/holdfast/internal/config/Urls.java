package io.holdfast.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.System.Logger.Level;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads Redis URLs as hosting providers print them. {@link java.net.URI} will not do: it refuses
 * raw punctuation in a password and underscores in a host, and its errors repeat the password.
 *
 * <p>Any part of a malformed URL may be a piece of a password, so no message here quotes one.
 */
final class Urls {
  private static final System.Logger LOG = System.getLogger(Urls.class.getName());

  /** A comma ends a URL only where a scheme follows it, so a password may contain commas. */
  private static final Pattern NEXT_URL =
      Pattern.compile("(?i)(?<![,;\\s])[,;\\s]++(?=[\"']?(?:redis|valkey)s?://)");

  private static final Pattern URL = Pattern.compile("(?is)(?:redis|valkey)(s?)://(?:(.*)@)?(.*)");
  private static final Pattern LOCATION = Pattern.compile("(?s)([^/?]*)(?:/([^?]*))?(?:\\?(.*))?");
  private static final Pattern ADDRESS =
      Pattern.compile("(?:([\\w.-]+)|\\[([\\p{XDigit}.]*:[\\p{XDigit}:.]+(?:%[\\w.-]+)?)])(:.*)?");
  private static final Pattern AT_IN_OPTION =
      Pattern.compile("(?:^|@)[\\w.\\[\\]-]+(?::\\d+)?(?:/\\d*)?\\?\\w+=");

  private Urls() {}

  /**
   * @param key the setting that has the text, for warnings
   * @throws IllegalArgumentException with a message that says what to change
   */
  static List<Endpoint> parse(String text, int defaultPort, String key) {
    String list = text.endsWith(",") ? text.substring(0, text.length() - 1) : text;
    String[] urls = NEXT_URL.split(list, -1);
    List<Endpoint> endpoints = new ArrayList<>();
    for (int i = 0; i < urls.length; i++) {
      try {
        endpoints.addAll(parseOne(Typed.clean(urls[i]), defaultPort, key));
      } catch (IllegalArgumentException e) {
        String which = urls.length == 1 ? "" : "URL " + (i + 1) + " of " + urls.length + " ";
        throw new IllegalArgumentException(which + e.getMessage());
      }
    }
    return endpoints;
  }

  /** One URL may list several hosts, which then share everything else. */
  private static List<Endpoint> parseOne(String text, int defaultPort, String key) {
    Matcher url = URL.matcher(text);
    if (!url.matches()) {
      throw new IllegalArgumentException(
          "must start with redis:// or rediss://, as in redis://:password@host:6379, or be"
              + " memory:");
    }
    String credentials = url.group(2) == null ? "" : url.group(2);
    if (text.indexOf("://") != text.lastIndexOf("://")) {
      throw new IllegalArgumentException(
          "has a second '://'; start each URL of a list with redis:// or rediss://,"
              + " and write / in a password as %2F");
    }
    if (AT_IN_OPTION.matcher(credentials).find()) {
      throw new IllegalArgumentException(
          "has an @ after a ?, which is ambiguous; write @ in an option as %40,"
              + " and ? in a password as %3F");
    }
    Matcher location = LOCATION.matcher(url.group(3));
    if (!location.matches() || location.group().contains("#")) {
      throw new IllegalArgumentException("has a # after the host; remove it and what follows");
    }

    Map<String, String> options = options(location.group(3), key);
    agree(options, "db", location.group(2));
    agree(options, "ssl", url.group(1).isEmpty() ? null : "true");
    int colon = credentials.indexOf(':');
    agree(options, "username", colon < 0 ? null : decode(credentials.substring(0, colon)));
    agree(options, "password", decode(credentials.substring(colon + 1)));

    List<Endpoint> endpoints = new ArrayList<>();
    for (String address : location.group(1).split(",", -1)) {
      endpoints.add(endpoint(address.strip(), defaultPort, options));
    }
    return endpoints;
  }

  private static Endpoint endpoint(String text, int defaultPort, Map<String, String> options) {
    Matcher address = ADDRESS.matcher(text);
    if (!address.matches() || (address.group(3) != null && address.group(3).lastIndexOf(':') > 0)) {
      throw new IllegalArgumentException(
          "has no valid host; write host, host:port or, for IPv6, [::1]:port");
    }
    String host = address.group(1) != null ? address.group(1) : address.group(2);
    int port =
        address.group(3) == null
            ? defaultPort
            : number("port", address.group(3).substring(1), 1, 65_535);
    return new Endpoint(
        host.replace("%25", "%"),
        port,
        options.getOrDefault("ssl", "false").equals("true"),
        number("database", options.getOrDefault("db", "0"), 0, 999_999_999),
        options.get("username"),
        options.get("password"));
  }

  /** The options that say where and how to connect; the rest belong to other clients. */
  private static Map<String, String> options(@Nullable String query, String key) {
    Map<String, String> options = new HashMap<>();
    if (query == null || query.isEmpty()) {
      return options;
    }
    for (String option : query.split("&", -1)) {
      int equals = option.indexOf('=');
      String name = option.substring(0, equals < 0 ? option.length() : equals);
      String value = equals < 0 ? "" : decode(option.substring(equals + 1));
      switch (name.toLowerCase(Locale.ROOT)) {
        case "db", "database" -> agree(options, "db", value);
        case "ssl", "tls" -> agree(options, "ssl", trueOrFalse(value));
        case "user", "username" -> agree(options, "username", value);
        case "password" -> agree(options, "password", value);
        case "" -> {}
        default -> {
          String which = equals > 0 && name.matches("[\\w.-]{1,40}") ? " " + name : "";
          LOG.log(Level.WARNING, key + ": ignoring the unsupported option" + which);
        }
      }
    }
    return options;
  }

  private static void agree(Map<String, String> options, String name, @Nullable String value) {
    if (value != null && !value.isEmpty()) {
      String other = options.put(name, value);
      if (other != null && !other.equals(value)) {
        throw new IllegalArgumentException(
            "has a '" + name + "' option that contradicts the rest of the URL; remove one");
      }
    }
  }

  private static String trueOrFalse(String value) {
    String word = value.toLowerCase(Locale.ROOT);
    if (!word.equals("true") && !word.equals("false")) {
      throw new IllegalArgumentException("has an 'ssl' option that is neither true nor false");
    }
    return word;
  }

  private static int number(String what, String text, int min, int max) {
    int number = text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
    if (number < min || number > max) {
      throw new IllegalArgumentException(
          "has a " + what + " that is not a number from " + min + " to " + max);
    }
    return number;
  }

  /**
   * Undoes percent-encoding. Text that is not valid encoding was pasted raw, and stays as it is.
   */
  private static String decode(String text) {
    try {
      String decoded = URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
      return decoded.contains("\ufffd") ? text : decoded;
    } catch (IllegalArgumentException notEncoded) {
      return text;
    }
  }
}
