package io.holdfast.internal.cdi.template;

import java.io.File;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.Buffer;
import java.nio.CharBuffer;
import java.nio.file.Path;
import java.util.Calendar;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TimeZone;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A JDK type whose equal values can print differently.
 *
 * @param reads a pattern for the properties that are unstable, in lower case and without "get"; it
 *     includes {@code tostring} if the value's own text is
 * @param dependsOn what the text depends on, besides the value
 * @param form a template that is stable, with {@code %s} for the path; empty if there is none
 * @param instead a type to pass in its place
 */
record Unstable(
    Predicate<Class<?>> covers, String reads, String dependsOn, String form, String instead) {

  private static final String ZONE = "the JVM's time zone";
  private static final String LOCALE = "the JVM's locale";
  private static final String SYSTEM = "the operating system or the working directory";
  private static final String HOST = "whether a host name was given or looked up";
  private static final String ORDER = "the order of iteration";
  private static final String LOCAL_TIME =
      "tostring|tolocal.*|year|month|date|day|hours|minutes|seconds|timezoneoffset";

  /** Subtypes come before their supertypes, and containers after what they may contain. */
  static final List<Unstable> ALL =
      List.of(
          new Unstable(is("java.sql.Timestamp"), LOCAL_TIME, ZONE, "#{%s.toInstant}", "an Instant"),
          new Unstable(is("java.sql.Date"), LOCAL_TIME, ZONE, "#{%s.time}", "a LocalDate"),
          new Unstable(is("java.sql.Time"), LOCAL_TIME, ZONE, "#{%s.time}", "a LocalTime"),
          new Unstable(is(Date.class), LOCAL_TIME, ZONE, "#{%s.time}", "an Instant"),
          new Unstable(
              is(Calendar.class),
              "tostring",
              ZONE + " and locale",
              "#{%s.timeInMillis}",
              "an Instant"),
          new Unstable(
              is("javax.xml.datatype.XMLGregorianCalendar"),
              "tostring|toxmlformat",
              "the offset that it was written with",
              "",
              "an Instant or a LocalDate"),
          new Unstable(
              is(TimeZone.class),
              "tostring|displayname",
              "the JVM's time zone data or locale",
              "#{%s.ID}",
              "a ZoneId"),
          new Unstable(is(Locale.class), "display.*", LOCALE, "#{%s.toLanguageTag}", "a String"),
          new Unstable(
              is(Currency.class), "symbol|displayname", LOCALE, "#{%s.currencyCode}", "a String"),
          new Unstable(
              is(BigDecimal.class),
              "to(plain|engineering)?string|unscaledvalue",
              "its scale (1.0 or 1.00)",
              "#{%s.stripTrailingZeros.toPlainString}",
              "a whole number"),
          new Unstable(
              is(InetAddress.class),
              "tostring|(canonical)?hostname",
              HOST,
              "#{%s.hostAddress}",
              "a String"),
          new Unstable(
              is(InetSocketAddress.class),
              "tostring|hostname",
              HOST,
              "#{%1$s.address.hostAddress}:#{%1$s.port}",
              "a String"),
          new Unstable(
              is(File.class),
              "tostring|(absolute|canonical)?path|parent|touri",
              SYSTEM,
              "#{%s.name}",
              "a String for the whole path"),
          new Unstable(
              is(Path.class),
              "tostring|touri",
              SYSTEM,
              "#{%s.fileName}",
              "a String for the whole path"),
          new Unstable(
              is(Buffer.class).and(is(CharBuffer.class).negate()),
              "tostring",
              "its position and capacity",
              "",
              "a String"),
          new Unstable(is(Thread.class), "tostring|id|threadid", "the JVM's run", "", "a String"),
          new Unstable(
              type -> isUnsortedSet(type) || is(PriorityQueue.class).test(type),
              "tostring",
              ORDER,
              "#{%s[*]}",
              "a SortedSet for a single lock"),
          new Unstable(
              Unstable::isUnsortedMap,
              "tostring",
              ORDER,
              "#{%s.entrySet[*]}",
              "a SortedMap for a single lock"),
          // What a map's values() returns.
          new Unstable(
              type -> Iterable.class.isAssignableFrom(type) && isUnsortedMap(type.getNestHost()),
              "tostring",
              ORDER,
              "",
              "a sorted List"));

  /** Holds a position, as one of our objects kept on a JDK class would pin our class loader. */
  private static final ClassValue<Integer> PRINTED =
      new ClassValue<>() {
        @Override
        protected Integer computeValue(Class<?> type) {
          Unstable found = Contents.printedByJdk(type) ? read(type, "toString") : null;
          return found == null ? -1 : ALL.indexOf(found);
        }
      };

  /** What is wrong with the type's own text; null if nothing is. */
  static @Nullable Unstable printed(Class<?> type) {
    int position = PRINTED.get(type);
    return position < 0 ? null : ALL.get(position);
  }

  /** What is wrong with one of the type's properties; null if nothing is. */
  static @Nullable Unstable read(Class<?> type, String property) {
    String name = property.replaceFirst("^get", "").toLowerCase(Locale.ROOT);
    return ALL.stream()
        .filter(entry -> entry.covers.test(type) && name.matches(entry.reads))
        .findFirst()
        .orElse(null);
  }

  /** Whether a step gives a stable value, although that value's type is listed here. */
  static boolean settles(Class<?> owner, String step) {
    return (owner == BigDecimal.class && step.equals("stripTrailingZeros"))
        || (owner == Path.class && step.matches("fileName|getFileName|\\[\\*]"))
        || (isSortedMap(owner) && step.matches("keySet|entrySet|values"));
  }

  private static boolean isUnsortedSet(Class<?> type) {
    return is(Set.class).test(type) && !is(SortedSet.class).or(is(EnumSet.class)).test(type);
  }

  private static boolean isUnsortedMap(Class<?> type) {
    return is(Map.class).test(type) && !isSortedMap(type);
  }

  private static boolean isSortedMap(Class<?> type) {
    return is(SortedMap.class).or(is(EnumMap.class)).test(type);
  }

  private static Predicate<Class<?>> is(Class<?> supertype) {
    return supertype::isAssignableFrom;
  }

  /** For a class whose module the application may not have. */
  private static Predicate<Class<?>> is(String superclass) {
    return type ->
        type.getName().equals(superclass)
            || (type.getSuperclass() != null && is(superclass).test(type.getSuperclass()));
  }

  // Written out, because on Java 17 the generated methods keep their class loader alive.
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }
}
