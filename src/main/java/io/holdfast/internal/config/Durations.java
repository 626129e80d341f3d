package io.holdfast.internal.config;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and prints durations as people write them. */
public final class Durations {
  /** A wait with no end. Nothing parsed is longer, so {@code toNanos()} never overflows. */
  public static final Duration FOREVER = Duration.ofNanos(Long.MAX_VALUE);

  private static final int MAX_LENGTH = 100;
  private static final Pattern NUMBER = Pattern.compile("\\d+(?:\\.\\d+)?");
  private static final Pattern PART = Pattern.compile("(" + NUMBER + ")\\s*([a-z]+)\\s*");

  private Durations() {}

  /**
   * Reads {@code 500ms}, {@code 2 min}, {@code 1.5h}, {@code 1m30s}, {@code PT30S} or {@code 0}.
   *
   * @throws IllegalArgumentException for anything else, negative durations and "forever" included;
   *     the message says what to write, and the caller adds where
   */
  public static Duration parse(String text) {
    String typed = Typed.clean(text);
    String lower = typed.toLowerCase(Locale.ROOT);
    if (lower.length() > MAX_LENGTH) {
      throw malformed(typed);
    }
    if (lower.startsWith("-")) {
      throw negative(typed);
    }
    if (NUMBER.matcher(lower).matches()) {
      if (new BigDecimal(lower).signum() == 0) {
        return Duration.ZERO;
      }
      throw new IllegalArgumentException(
          "'%1$s' is ambiguous without a unit; write %1$sms or %1$ss".formatted(lower));
    }
    return lower.startsWith("p") ? iso(typed) : sumOfParts(typed, lower);
  }

  /** Is {@link #parse} for a wait, which may also be {@code forever}. */
  public static Duration parseWait(String text) {
    return Typed.clean(text).equalsIgnoreCase("forever") ? FOREVER : parse(text);
  }

  /** Prints a duration roughly, for a message: "200 ms", "1.5 s", "2 min 5 s", "3 h". */
  public static String format(Duration duration) {
    if (duration.compareTo(FOREVER) >= 0) {
      return "forever";
    }
    long millis = duration.isNegative() ? 0 : duration.toMillis();
    long seconds = millis / 1000;
    if (seconds == 0) {
      return millis + " ms";
    }
    if (seconds < 60) {
      long tenths = millis % 1000 / 100;
      return seconds + (tenths == 0 ? "" : "." + tenths) + " s";
    }
    return seconds < 3600
        ? pair(seconds / 60, "min", seconds % 60, "s")
        : pair(seconds / 3600, "h", seconds / 60 % 60, "min");
  }

  private static String pair(long major, String majorUnit, long minor, String minorUnit) {
    return major + " " + majorUnit + (minor == 0 ? "" : " " + minor + " " + minorUnit);
  }

  private static Duration iso(String typed) {
    Duration duration;
    try {
      duration = Duration.parse(typed);
    } catch (DateTimeParseException e) {
      throw malformed(typed);
    }
    if (duration.isNegative()) {
      throw negative(typed);
    }
    return duration.compareTo(FOREVER) < 0 ? duration : FOREVER;
  }

  private static Duration sumOfParts(String typed, String lower) {
    BigDecimal nanos = BigDecimal.ZERO;
    Matcher part = PART.matcher(lower);
    do {
      if (!part.lookingAt()) {
        throw malformed(typed);
      }
      BigDecimal unit = BigDecimal.valueOf(unit(part.group(2), typed).toNanos(1));
      nanos = nanos.add(new BigDecimal(part.group(1)).multiply(unit));
      part.region(part.end(), lower.length());
    } while (part.regionStart() < lower.length());
    return Duration.ofNanos(
        nanos.min(BigDecimal.valueOf(Long.MAX_VALUE)).setScale(0, RoundingMode.UP).longValue());
  }

  private static TimeUnit unit(String word, String typed) {
    return switch (word) {
      case "ms", "msec", "millis", "millisecond", "milliseconds" -> TimeUnit.MILLISECONDS;
      case "s", "sec", "secs", "second", "seconds" -> TimeUnit.SECONDS;
      case "m", "min", "mins", "minute", "minutes" -> TimeUnit.MINUTES;
      case "h", "hr", "hrs", "hour", "hours" -> TimeUnit.HOURS;
      case "d", "day", "days" -> TimeUnit.DAYS;
      default -> throw malformed(typed);
    };
  }

  private static IllegalArgumentException negative(String typed) {
    return new IllegalArgumentException(Typed.quote(typed) + " is negative; write 0 or more");
  }

  private static IllegalArgumentException malformed(String typed) {
    return new IllegalArgumentException(
        Typed.quote(typed) + " is not a duration; write it like 500ms, 30s, 2 min, 1h or PT30S");
  }
}
