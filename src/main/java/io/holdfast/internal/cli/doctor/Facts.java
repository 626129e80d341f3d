package io.holdfast.internal.cli.doctor;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a server tells about itself. A fact that it withholds is empty. */
final class Facts {
  private final Primary server;
  private final boolean hiddenByAcl;
  private final Map<String, String> info = new HashMap<>();

  /** Reads the fields in a reply to {@code INFO} or {@code CLUSTER INFO}. */
  Facts(Primary server, Reply reply) {
    this.server = server;
    hiddenByAcl = reply.said().startsWith("NOPERM");
    for (String line : reply.text().lines().toList()) {
      String[] field = line.split(":", 2);
      if (field.length == 2 && !field[1].isBlank()) {
        info.put(field[0], field[1].strip());
      }
    }
  }

  boolean areHiddenByAcl() {
    return hiddenByAcl;
  }

  Optional<String> info(String field) {
    return Optional.ofNullable(info.get(field));
  }

  Optional<Long> number(String field) {
    return info(field).filter(text -> text.matches("\\d{1,18}")).map(Long::valueOf);
  }

  /** Asks {@code CONFIG GET}, which most hosted services deny. */
  Optional<String> config(String parameter) {
    List<String> pair = server.ask("CONFIG", "GET", parameter).texts();
    return pair.stream().skip(1).findFirst().filter(value -> !value.isEmpty());
  }
}
