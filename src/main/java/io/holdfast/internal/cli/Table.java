package io.holdfast.internal.cli;

import io.holdfast.internal.cli.Output.Style;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Rows of text in aligned columns, under a heading. */
final class Table {
  /** A longer cell is printed whole, but shifts only its own row. */
  private static final int WIDEST_COLUMN = 120;

  private static final int GAP = 2;

  /** Chinese, Japanese and Korean text and emoji, which take two columns of a terminal. */
  private static final Pattern WIDE =
      Pattern.compile(
          "[\\u1100-\\u115f\\u2e80-\\ua4cf\\uac00-\\ud7a3\\uf900-\\ufaff\\ufe30-\\ufe6f"
              + "\\uff00-\\uff60\\uffe0-\\uffe6\\x{1f300}-\\x{1faff}\\x{20000}-\\x{3fffd}]");

  private static final Pattern COMBINING = Pattern.compile("[\\p{Mn}\\p{Me}]");

  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  Table(String... headings) {
    widths = new int[headings.length];
    add(headings);
  }

  void add(String... cells) {
    List<String> row = Arrays.stream(cells).map(Output::escape).toList();
    for (int column = 0; column < widths.length; column++) {
      int width = width(row.get(column));
      if (width <= WIDEST_COLUMN) {
        widths[column] = Math.max(widths[column], width);
      }
    }
    rows.add(row);
  }

  void print(Output out) {
    out.line(Style.BOLD, format(rows.get(0)));
    rows.stream().skip(1).map(this::format).forEach(out::line);
  }

  private String format(List<String> row) {
    StringBuilder line = new StringBuilder(row.get(0));
    for (int column = 1; column < widths.length; column++) {
      int padding = Math.max(0, widths[column - 1] - width(row.get(column - 1)));
      line.append(" ".repeat(padding + GAP)).append(row.get(column));
    }
    return line.toString();
  }

  private static int width(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) > '~') {
        String doubled = WIDE.matcher(COMBINING.matcher(text).replaceAll("")).replaceAll("..");
        return doubled.codePointCount(0, doubled.length());
      }
    }
    return text.length();
  }
}
