package io.holdfast.internal.cdi;

import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockManager;
import io.holdfast.Locked;
import io.holdfast.testing.ChildJvm;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.File;
import java.lang.annotation.Retention;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SimpleTimeZone;
import java.util.SortedMap;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Values that are equal, but print differently from one JVM or one call to the next. */
@SuppressWarnings({"JavaUtilDate", "UnusedVariable"})
class UnstableNamesTest {
  private static final long NOON = 1_700_049_600_000L;

  /** The form that the warning must suggest. */
  @Retention(RUNTIME)
  @interface Stable {
    String value();
  }

  record Slot(String room, Date start) {}

  record Box<T>(T content) {}

  record Tree(String name, List<Tree> children) {}

  abstract static class Reporting {
    @Inject LockManager locks;

    String names() {
      return new TreeSet<>(locks.currentHold().names()).toString();
    }
  }

  @ApplicationScoped
  static class Declared extends Reporting {
    @Locked("#{v}")
    @Stable("#{v.time}")
    public String date(Date v) {
      return names();
    }

    @Locked("#{v.date}")
    @Stable("#{v.time}")
    public String dayOfMonth(Date v) {
      return names();
    }

    @Locked("#{v.toString}")
    @Stable("#{v.time}")
    public String dateAsText(Date v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.toInstant}")
    public String timestamp(Timestamp v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.time}")
    public String sqlDate(java.sql.Date v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.time}")
    public String sqlTime(Time v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.timeInMillis}")
    public String calendar(Calendar v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.ID}")
    public String zone(TimeZone v) {
      return names();
    }

    @Locked("#{v.displayName}")
    @Stable("#{v.toLanguageTag}")
    public String locale(Locale v) {
      return names();
    }

    @Locked("#{v.symbol}")
    @Stable("#{v.currencyCode}")
    public String currency(Currency v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.hostAddress}")
    public String address(InetAddress v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.address.hostAddress}:#{v.port}")
    public String socket(InetSocketAddress v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.stripTrailingZeros.toPlainString}")
    public String amount(BigDecimal v) {
      return names();
    }

    @Locked("#{v.toPlainString}")
    @Stable("#{v.stripTrailingZeros.toPlainString}")
    public String plainAmount(BigDecimal v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v[*]}")
    public String set(Set<String> v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.entrySet[*]}")
    public String map(Map<String, Integer> v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.get.time}")
    public String optional(Optional<Date> v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.get.time}")
    public String reference(AtomicReference<Date> v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v[*].time}")
    public String setOfDates(Set<Date> v) {
      return names();
    }

    @Locked("#{v[*]}")
    @Stable("#{v[*].time}")
    public String elements(List<? extends Date> v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.value.stripTrailingZeros.toPlainString}")
    public String entry(Map.Entry<String, BigDecimal> v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.start.time}")
    public String component(Slot v) {
      return names();
    }

    @Locked("#{v.start}")
    @Stable("#{v.start.time}")
    public String property(Slot v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.content.content.time}")
    public String nested(Box<Box<Date>> v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.name}")
    public String file(File v) {
      return names();
    }

    @Locked("#{v}")
    @Stable("#{v.fileName}")
    public String path(Path v) {
      return names();
    }
  }

  /** Equal arguments for each method of {@link Declared}, made in one of two ways. */
  private static Map<String, Object> arguments(boolean first) throws Exception {
    Date date = new Date(NOON);
    Calendar calendar = Calendar.getInstance();
    calendar.setTime(date);
    List<String> letters = first ? List.of("a", "b") : List.of("b", "a");
    Map<String, Integer> map = new LinkedHashMap<>();
    letters.forEach(letter -> map.put(letter, 1));
    InetAddress address = InetAddress.getByAddress(first ? "db" : null, new byte[] {127, 0, 0, 1});
    BigDecimal amount = new BigDecimal(first ? "10" : "10.00");
    SimpleTimeZone zone = new SimpleTimeZone(0, "UTC");
    zone.setStartYear(first ? 0 : 1990);
    Map<String, Object> arguments = new HashMap<>();
    for (String method : List.of("date", "dayOfMonth", "dateAsText")) {
      arguments.put(method, date);
    }
    arguments.put("timestamp", new Timestamp(NOON));
    arguments.put("sqlDate", new java.sql.Date(NOON));
    arguments.put("sqlTime", new Time(NOON));
    arguments.put("calendar", calendar);
    arguments.put("zone", zone);
    arguments.put("locale", Locale.GERMANY);
    arguments.put("currency", Currency.getInstance("USD"));
    arguments.put("address", address);
    arguments.put("socket", new InetSocketAddress(address, 80));
    arguments.put("amount", amount);
    arguments.put("plainAmount", amount);
    arguments.put("set", new LinkedHashSet<>(letters));
    arguments.put("map", map);
    arguments.put("optional", Optional.of(date));
    arguments.put("reference", new AtomicReference<>(date));
    arguments.put("setOfDates", Set.of(date));
    arguments.put("elements", List.of(date));
    arguments.put("entry", Map.entry("a", amount));
    arguments.put("component", new Slot("a", date));
    arguments.put("property", new Slot("a", date));
    arguments.put("nested", new Box<>(new Box<>(date)));
    arguments.put("file", new File("in", "a.csv"));
    arguments.put("path", Path.of("in", "a.csv"));
    return arguments;
  }

  private static List<Method> methods() {
    return Arrays.stream(Declared.class.getDeclaredMethods())
        .filter(method -> method.isAnnotationPresent(Stable.class))
        .sorted(Comparator.comparing(Method::getName))
        .toList();
  }

  /** The names that each method locks, as written or with the suggested form as an override. */
  private static Map<String, String> names(boolean suggested, boolean first) throws Exception {
    App app = new App(Declared.class);
    if (suggested) {
      for (Method method : methods()) {
        app.with(
            Declared.class.getName() + "/" + method.getName() + "/Locked/value",
            method.getAnnotation(Stable.class).value());
      }
    }
    Map<String, String> names = new TreeMap<>();
    try (App started = app.start()) {
      for (Method method : methods()) {
        Object argument = arguments(first).get(method.getName());
        names.put(method.getName(), (String) method.invoke(started.get(Declared.class), argument));
      }
    }
    return names;
  }

  /** Another node, which prints its names as written and then as suggested. */
  static class Node {
    public static void main(String[] unused) throws Exception {
      names(false, false).values().forEach(System.out::println);
      names(true, false).values().forEach(System.out::println);
    }
  }

  @Test
  void warnsOnceWithAStableFormAndKeepsTheName() throws Exception {
    try (NameWarnings warnings = new NameWarnings()) {
      new App(Declared.class).start().close();
      for (Method method : methods()) {
        assertThat(warnings.about(Declared.class, method.getName()))
            .as(method.getName())
            .singleElement()
            .asString()
            .contains(method.getAnnotation(Locked.class).value()[0])
            .contains(method.getAnnotation(Stable.class).value());
      }
    }
    try (NameWarnings warnings = new NameWarnings()) {
      assertThat(names(false, true))
          .containsEntry("date", "[" + new Date(NOON) + "]")
          .containsEntry("set", "[[a, b]]");
      assertThat(warnings.about(Declared.class)).hasSameSizeAs(methods());
    }
  }

  @Test
  void theSuggestedFormsAgreeBetweenNodesWhereTheWrittenOnesDoNot() throws Exception {
    boolean farEast = TimeZone.getDefault().getOffset(NOON) >= Duration.ofHours(12).toMillis();
    List<String> defaults =
        List.of(
            "-Duser.timezone=" + (farEast ? "UTC" : "Pacific/Kiritimati"),
            "-Duser.language=cy",
            "-Duser.country=GB");
    try (ChildJvm node = ChildJvm.start(defaults, Node.class)) {
      for (Map.Entry<String, String> here : names(false, true).entrySet()) {
        String there = node.readLine();
        // Paths differ between operating systems, and many locales share a currency's symbol.
        if (!Set.of("file", "path", "currency").contains(here.getKey())) {
          assertThat(there).as(here.getKey()).isNotEqualTo(here.getValue());
        }
      }
      try (NameWarnings warnings = new NameWarnings()) {
        for (Map.Entry<String, String> here : names(true, true).entrySet()) {
          assertThat(node.readLine()).as(here.getKey()).isEqualTo(here.getValue());
        }
        assertThat(warnings.about(Declared.class)).isEmpty();
      }
    }
  }

  static class Invoice {
    private final Object key;
    private final Date created = new Date(0);

    Invoice(Object key) {
      this.key = key;
    }

    @Override
    public String toString() {
      return "Invoice(key=" + key + ")";
    }
  }

  static class Day extends Date {
    @Override
    public String toString() {
      return "day";
    }
  }

  record Price(BigDecimal amount) {
    @Override
    public String toString() {
      return amount.stripTrailingZeros().toPlainString();
    }
  }

  @ApplicationScoped
  static class Hidden extends Reporting {
    @Locked("#{value}")
    public String any(Object value) {
      return names();
    }
  }

  @Test
  void warnsOnceAtTheCallWhereTheDeclaredTypeHidesTheValue() {
    Date date = new Date(NOON);
    for (Object value :
        List.of(
            date,
            Set.of("a", "b"),
            Optional.of(List.of(new Box<>(BigDecimal.TEN))),
            new Invoice(new TreeMap<>(Map.of("a", date))))) {
      try (NameWarnings warnings = new NameWarnings();
          App app = new App(Hidden.class).start()) {
        Hidden hidden = app.get(Hidden.class);
        hidden.any(Optional.of("a"));
        assertThat(warnings.about(Hidden.class)).isEmpty();
        assertThat(hidden.any(value)).isEqualTo("[" + value + "]");
        hidden.any(value);
        assertThat(warnings.about(Hidden.class, "any"))
            .singleElement()
            .asString()
            .contains("'value'", "pass a");
      }
    }
  }

  @ApplicationScoped
  static class Good {
    @Locked("#{a}#{b}#{c}#{d}#{e}#{f}#{g}")
    public void values(
        Instant a, LocalDate b, UUID c, ZonedDateTime d, Locale e, Currency f, double g) {}

    @Locked("#{a}#{b}#{c}#{d}#{e}")
    public void ordered(
        List<String> a,
        SortedMap<String, Long> b,
        EnumSet<TimeUnit> c,
        Collection<String> d,
        Tree e) {}

    @Locked({"#{ids[*]}", "#{slot.room}", "#{amount.stripTrailingZeros}", "#{path[*]}", "#{day}"})
    public void parts(Set<String> ids, Slot slot, BigDecimal amount, Path path, Day day) {}
  }

  @Test
  void saysNothingOfStableValues() {
    try (NameWarnings warnings = new NameWarnings();
        App app = new App(Good.class, Hidden.class).start()) {
      app.get(Good.class)
          .parts(Set.of("a", "b"), new Slot("a", null), BigDecimal.TEN, Path.of("a/b"), new Day());
      for (Object value :
          List.of(
              Instant.EPOCH,
              new TreeSet<>(Set.of("a", "b")),
              EnumSet.allOf(TimeUnit.class),
              new Invoice("a"),
              new Price(BigDecimal.ONE),
              new Day())) {
        app.get(Hidden.class).any(value);
      }
      assertThat(warnings.about(Good.class)).isEmpty();
      assertThat(warnings.about(Hidden.class)).isEmpty();
    }
  }
}
