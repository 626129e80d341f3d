package io.holdfast.it.faults.history;

import io.holdfast.it.faults.history.Event.Counted;
import io.holdfast.it.faults.history.Event.Failed;
import io.holdfast.it.faults.history.Event.Held;
import io.holdfast.it.faults.history.Event.Injected;
import io.holdfast.it.faults.history.Event.LeftOver;
import io.holdfast.it.faults.history.Event.Part;
import io.holdfast.it.faults.history.Event.Refused;
import io.holdfast.it.faults.history.Event.Wrote;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** A file of events, one to a line, with tabs between the fields. */
public final class History implements AutoCloseable {
  private final Writer out;

  public History(Path file) throws IOException {
    out = Files.newBufferedWriter(file);
  }

  /**
   * Appends an event. Each fault is flushed, so a run that is cut short can still be checked; its
   * last fault then shows as stuck.
   */
  public synchronized void add(Event event) {
    try {
      out.write(format(event) + "\n");
      if (event instanceof Injected) {
        out.flush();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    out.close();
  }

  /** Reads a history, up to its last whole line. */
  public static List<Event> read(Path file) throws IOException {
    String text = Files.readString(file);
    return text.substring(0, text.lastIndexOf('\n') + 1).lines().map(History::parse).toList();
  }

  public static String format(Event event) {
    if (event instanceof Held e) {
      return line("held", e.worker(), e.lock(), e.way(), e.limit(), e.token(), e.from(), e.until());
    } else if (event instanceof Wrote e) {
      return line("wrote", e.lock(), e.tokenChecked(), e.value(), e.at());
    } else if (event instanceof Refused e) {
      return line("refused", e.lock(), e.token(), e.at());
    } else if (event instanceof Injected e) {
      String timed = String.join(",", e.timed());
      return line("fault", e.name(), e.keepsWrites(), e.began(), e.ended(), e.repaired(), timed);
    } else if (event instanceof Part e) {
      return line("part", e.name(), e.keepsWrites(), e.began(), e.repaired());
    } else if (event instanceof Counted e) {
      return line("counted", e.worker(), e.threads(), e.connections());
    } else if (event instanceof LeftOver e) {
      return line("left", e.what());
    }
    return line("failed", ((Failed) event).what());
  }

  public static Event parse(String line) {
    String[] f = line.split("\t", -1);
    return switch (f[0]) {
      case "held" ->
          new Held(f[1], f[2], f[3], Integer.parseInt(f[4]), num(f[5]), num(f[6]), num(f[7]));
      case "wrote" -> new Wrote(f[1], Boolean.parseBoolean(f[2]), num(f[3]), num(f[4]));
      case "refused" -> new Refused(f[1], num(f[2]), num(f[3]));
      case "fault" ->
          new Injected(
              f[1],
              Boolean.parseBoolean(f[2]),
              num(f[3]),
              num(f[4]),
              num(f[5]),
              Arrays.asList(f[6].split(",", -1)));
      case "part" -> new Part(f[1], Boolean.parseBoolean(f[2]), num(f[3]), num(f[4]));
      case "counted" -> new Counted(f[1], Integer.parseInt(f[2]), Integer.parseInt(f[3]));
      case "left" -> new LeftOver(f[1]);
      case "failed" -> new Failed(f[1]);
      default -> throw new IllegalArgumentException("Not an event: " + line);
    };
  }

  /** Joins fields with tabs, keeping each to its own column and line. */
  public static String line(Object... fields) {
    StringJoiner line = new StringJoiner("\t");
    for (Object field : fields) {
      line.add(field.toString().replace('\t', ' ').replace('\n', ' ').replace('\r', ' '));
    }
    return line.toString();
  }

  private static long num(String field) {
    return Long.parseLong(field);
  }
}
