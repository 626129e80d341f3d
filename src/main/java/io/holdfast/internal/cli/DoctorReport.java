package io.holdfast.internal.cli;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.holdfast.internal.cli.Output.Style;
import io.holdfast.internal.cli.doctor.Finding;
import io.holdfast.internal.cli.doctor.Finding.Level;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The doctor's findings as text or JSON. The text has a finding once, however many servers share
 * it.
 */
final class DoctorReport {
  private static final int COLUMN = 13;
  private static final String INDENT = " ".repeat(2 * COLUMN);

  /** As many words as fit in 100 columns after the indent, or one word that is longer. */
  private static final Pattern LINE = Pattern.compile("\\S.{0,73}(?= |$)|\\S+");

  private final Map<String, List<Finding>> byServer;
  private final Map<Finding, List<String>> servers = new LinkedHashMap<>();

  DoctorReport(Map<String, List<Finding>> byServer) {
    this.byServer = byServer;
    byServer.forEach(
        (server, findings) ->
            findings.forEach(
                finding -> servers.computeIfAbsent(finding, key -> new ArrayList<>()).add(server)));
  }

  Level worst() {
    return servers.keySet().stream().map(Finding::level).max(naturalOrder()).orElseThrow();
  }

  boolean reachedAny() {
    return at(Level.UNREACHABLE).size() < servers.size();
  }

  /** Why each server that is needed could not be reached. */
  List<String> unreachable() {
    return at(Level.UNREACHABLE).stream().map(Finding::message).toList();
  }

  JsonObject json() {
    JsonArray all = new JsonArray();
    byServer.forEach(
        (server, findings) ->
            findings.stream()
                .sorted(comparing(Finding::check))
                .forEach(finding -> all.add(json(server, finding))));
    JsonObject json = new JsonObject();
    json.addProperty("level", word(worst()));
    json.add("findings", all);
    return json;
  }

  void print(Output out) {
    out.line("");
    servers.entrySet().stream()
        .sorted(Map.Entry.comparingByKey(comparing(Finding::check)))
        .forEach(entry -> print(entry.getKey(), entry.getValue(), out));
    out.line("");
    out.line(
        "Problems: %d. Warnings: %d. Unknown: %d."
            .formatted(
                at(Level.PROBLEM).size() + at(Level.UNREACHABLE).size(),
                at(Level.WARNING).size(),
                at(Level.UNKNOWN).size()));
  }

  private void print(Finding finding, List<String> where, Output out) {
    String on = where.size() == byServer.size() ? "" : "On " + String.join(", ", where) + ": ";
    List<String> lines = new ArrayList<>(wrap(on + finding.message()));
    if (!finding.remedy().isEmpty()) {
      lines.addAll(wrap("Remedy: " + finding.remedy()));
    }
    out.line(
        "", style(finding.level()), cell(finding.level()), cell(finding.check()) + lines.get(0));
    lines.stream().skip(1).forEach(line -> out.line(INDENT + line));
    finding.commands().forEach(command -> out.line(Style.BOLD, INDENT + "  " + command));
  }

  private List<Finding> at(Level level) {
    return servers.keySet().stream().filter(finding -> finding.level() == level).toList();
  }

  private static JsonObject json(String server, Finding finding) {
    JsonArray commands = new JsonArray();
    finding.commands().forEach(commands::add);
    JsonObject json = new JsonObject();
    json.addProperty("server", server);
    json.addProperty("check", word(finding.check()));
    json.addProperty("level", word(finding.level()));
    json.addProperty("message", finding.message());
    json.addProperty("remedy", finding.remedy());
    json.add("commands", commands);
    return json;
  }

  private static List<String> wrap(String text) {
    return LINE.matcher(Output.escape(text)).results().map(MatchResult::group).toList();
  }

  private static Style style(Level level) {
    return switch (level) {
      case OK -> Style.GREEN;
      case UNKNOWN, WARNING -> Style.YELLOW;
      case PROBLEM, UNREACHABLE -> Style.RED;
    };
  }

  private static String cell(Enum<?> value) {
    return word(value) + " ".repeat(COLUMN - value.name().length());
  }

  private static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
