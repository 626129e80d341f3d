package io.holdfast.bench;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Throughput as an SVG image: a small bar chart for each row, each on a scale of its own. */
final class Chart {
  private static final int COLUMNS = 3;
  private static final int PANEL_WIDTH = 300;
  private static final int LABEL_WIDTH = 88;
  private static final int LONGEST_BAR = 145;
  private static final int LINE = 19;
  private static final int MARGIN = 16;

  private final Map<String, Map<Contender, Spread>> rows = new LinkedHashMap<>();

  void add(String row, Contender contender, Spread rate) {
    rows.computeIfAbsent(row, r -> new EnumMap<>(Contender.class)).put(contender, rate);
  }

  boolean isEmpty() {
    return rows.isEmpty();
  }

  String svg() {
    StringBuilder panels = new StringBuilder();
    int top = 64;
    int bottom = top;
    int column = 0;
    for (Map.Entry<String, Map<Contender, Spread>> row : rows.entrySet()) {
      panels.append(panel(row.getKey(), row.getValue(), MARGIN + column * PANEL_WIDTH, top));
      bottom = Math.max(bottom, top + (row.getValue().size() + 2) * LINE);
      column = (column + 1) % COLUMNS;
      if (column == 0) {
        top = bottom;
      }
    }
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %1$d %2$d" width="%1$d" role="img" \
        font-family="sans-serif" font-size="12" fill="#1f2328">
        <title>Lock-and-unlock pairs a second</title>
        <rect width="%1$d" height="%2$d" fill="#fff"/>
        <text x="%3$d" y="26" font-size="16" font-weight="bold">Lock-and-unlock pairs a second</text>
        <text x="%3$d" y="44" fill="#59636e">Bars are medians; lines run from the slowest round \
        to the fastest. Each row has its own scale, starting at zero.</text>
        %4$s</svg>
        """,
        COLUMNS * PANEL_WIDTH + 2 * MARGIN,
        bottom,
        MARGIN,
        panels);
  }

  private static String panel(String name, Map<Contender, Spread> rates, int left, int top) {
    double scale = LONGEST_BAR / rates.values().stream().mapToDouble(Spread::max).max().orElse(1);
    StringBuilder svg = new StringBuilder();
    svg.append(
        String.format(
            Locale.ROOT,
            "<g transform=\"translate(%d %d)\"><text y=\"13\" font-weight=\"bold\">%s</text>\n",
            left,
            top,
            name));
    int y = 0;
    for (Map.Entry<Contender, Spread> bar : rates.entrySet()) {
      y += LINE;
      Spread rate = bar.getValue();
      svg.append(
          String.format(
              Locale.ROOT,
              """
              <g transform="translate(%d %d)"><text x="-6" y="12" text-anchor="end">%s</text>\
              <rect width="%.1f" height="15" fill="%s"/><path d="M%.1f 7.5H%.1f" stroke="#1f2328"/>\
              <text x="%.1f" y="12">%s</text></g>
              """,
              LABEL_WIDTH,
              y,
              bar.getKey().title,
              rate.median() * scale,
              colour(bar.getKey()),
              rate.min() * scale,
              rate.max() * scale,
              rate.max() * scale + 5,
              Report.figure(rate.median())));
    }
    return svg.append("</g>\n").toString();
  }

  private static String colour(Contender contender) {
    return switch (contender) {
      case HOLDFAST -> "#3b8fd9";
      case REDISSON -> "#e69f00";
      case SPRING -> "#5bbf9a";
      case BARE -> "#c4c9cf";
    };
  }
}
