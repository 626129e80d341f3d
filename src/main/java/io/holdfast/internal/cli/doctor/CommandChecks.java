package io.holdfast.internal.cli.doctor;

import static io.holdfast.internal.cli.doctor.Finding.Check.COMMANDS;
import static io.holdfast.internal.cli.doctor.Finding.Check.WRITES;

import io.holdfast.internal.config.Settings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Tries each command that locks need, in a way that writes nothing. */
final class CommandChecks {
  /**
   * Replies with each command's name and its error, if any. The key does not exist. SET goes first,
   * since a full Redis refuses only a script's first write. HSET and RENAME fail by themselves, but
   * only after the server has checked that they are allowed.
   */
  private static final String SCRIPT =
      """
      local key, errors = KEYS[1], {}
      for _, command in ipairs({
          {'SET', key, '', 'XX'}, {'GET', key}, {'DEL', key}, {'EXISTS', key}, {'PEXPIRE', key, 1},
          {'PTTL', key}, {'HGET', key, 'f'}, {'HMGET', key, 'f'}, {'HSET', key, 'f', 'v', 'odd'},
          {'HDEL', key, 'f'}, {'HKEYS', key}, {'TIME'}, {'PEXPIRETIME', key},
          {'RENAME', key, key}, {'HEXISTS', key, 'f'}, {'LINDEX', key, 0}}) do
        local reply = redis.pcall(unpack(command))
        table.insert(errors, command[1])
        table.insert(errors, type(reply) == 'table' and reply.err or '')
      end
      return errors
      """;

  private static final List<String> IN_SCRIPTS =
      List.of(
          "SET", "GET", "DEL", "EXISTS", "PEXPIRE", "PTTL", "HGET", "HMGET", "HSET", "HDEL",
          "HKEYS", "TIME");
  private static final List<String> FOR_REDISSON = List.of("RENAME", "HEXISTS", "LINDEX");

  private static final Pattern BY_ACL =
      Pattern.compile("NOPERM|ACL failure|The user executing the script");

  /** A Redis that is full or cannot save uses the same words for a passing state. */
  private static final Pattern NOT_OFFERED =
      Pattern.compile(
          "(?i)^(?!.*(OOM|MISCONF) ).*((unknown|unsupported) (redis )?command|not (allowed|supported)|disabled)");

  private static final Pattern ABOUT_KEYS = Pattern.compile("^NOPERM .*\\bkeys?\\b");

  private final Primary server;
  private final Settings settings;
  private final Facts facts;
  private final Acl acl;
  private final String key;
  private final List<Finding> findings = new ArrayList<>();

  private CommandChecks(Primary server, Facts facts, String lockName) {
    this.server = server;
    this.facts = facts;
    settings = server.settings;
    acl = new Acl(settings);
    key = settings.prefix() + lockName;
  }

  static List<Finding> run(Primary server, Facts facts, String lockName) {
    return new CommandChecks(server, facts, lockName).run();
  }

  private List<Finding> run() {
    Reply script = server.ask("EVAL", SCRIPT, "1", key);
    if (script.failed()) {
      findings.add(noScripts(script));
      return findings;
    }
    Map<String, String> errors = new LinkedHashMap<>();
    List<String> pairs = script.texts();
    for (int i = 0; i + 1 < pairs.size(); i += 2) {
      errors.put(pairs.get(i), pairs.get(i + 1));
    }
    checkNeeded(errors);
    checkOptional("list locks", "SCAN", "0", "COUNT", "1");
    checkOptional("answer a readiness check, or keep idle connections open", "PING");
    if (server.router.isCluster()) {
      checkOptional("reach a lock while its slot is being moved", "ASKING");
    }
    if (findings.isEmpty()) {
      findings.add(COMMANDS.ok("All that locks need are allowed"));
    }
    String write = errors.getOrDefault("SET", "");
    if (!write.isEmpty() && !isDenial(write)) {
      findings.add(noWrites(write));
    }
    return findings;
  }

  private Finding noScripts(Reply script) {
    if (ABOUT_KEYS.matcher(script.said()).find()) {
      return COMMANDS.problem(
          "The user may not use the keys under %s, so no lock can be taken"
              .formatted(settings.key("prefix")),
          Acl.HOW,
          acl.keys());
    } else if (script.said().startsWith("NOPERM")) {
      // Only a script can show what else is denied, so the remedy allows it all.
      List<String> all = new ArrayList<>(List.of("EVAL", "EVALSHA"));
      all.addAll(neededInScripts());
      return COMMANDS.problem(
          "The user may not run scripts, so no lock can be taken", Acl.HOW, acl.commands(all));
    } else if (script.isDenied()) {
      return notOffered(List.of("EVAL"));
    }
    return noWrites(script.said().isEmpty() ? script.error() : script.said());
  }

  private List<String> neededInScripts() {
    List<String> needed = new ArrayList<>(IN_SCRIPTS);
    if (settings.redissonInterop()) {
      needed.addAll(FOR_REDISSON);
    }
    return needed;
  }

  private void checkNeeded(Map<String, String> inScript) {
    Map<String, String> errors = new LinkedHashMap<>();
    errors.put("EVALSHA", server.ask("EVALSHA", "0".repeat(40), "1", key).said());
    neededInScripts().forEach(name -> errors.put(name, inScript.getOrDefault(name, "")));
    if (!isDenial(inScript.getOrDefault("PEXPIRETIME", ""))) {
      errors.remove("TIME"); // The scripts can read the clock with either.
    }
    if (settings.replicaAcks() > 0) {
      errors.put("WAIT", server.ask("WAIT", "0", "1").said());
    }
    List<String> forbidden = matching(errors, BY_ACL);
    if (!forbidden.isEmpty()) {
      findings.add(
          COMMANDS.problem(
              "The user may not run %s, which locks need".formatted(String.join(", ", forbidden)),
              Acl.HOW,
              acl.commands(forbidden)));
    }
    List<String> missing = matching(errors, NOT_OFFERED);
    if (!missing.isEmpty()) {
      findings.add(notOffered(missing));
    }
  }

  private void checkOptional(String purpose, String... command) {
    Reply reply = server.ask(command);
    String message = "%s is refused, so Holdfast cannot %s".formatted(command[0], purpose);
    if (reply.said().startsWith("NOPERM")) {
      findings.add(COMMANDS.warning(message, Acl.HOW, acl.commands(List.of(command[0]))));
    } else if (reply.failed()) {
      findings.add(COMMANDS.warning(message, "If you need that, use a server that offers it"));
    }
  }

  private static Finding notOffered(List<String> commands) {
    return COMMANDS.problem(
        "The server does not offer %s, which locks need".formatted(String.join(", ", commands)),
        "Remove the rename-command lines for that from redis.conf and restart, or use a server"
            + " that offers it");
  }

  private Finding noWrites(String error) {
    String so = ", so no lock can be taken";
    if (error.contains("OOM ")) {
      String full = "Redis is full" + so + ". Holders can still renew and release";
      return WRITES.problem(full, ServerChecks.FREE_MEMORY, ServerChecks.moreMemory(facts));
    } else if (error.contains("READONLY ")) {
      return WRITES.problem(
          "This is a read-only replica" + so, ServerChecks.usePrimary(server, facts));
    } else if (error.contains("NOREPLICAS ")) {
      return WRITES.problem(
          "Fewer replicas are in step than min-replicas-to-write demands" + so,
          "Bring the replicas back, or drop the demand:",
          "CONFIG SET min-replicas-to-write 0");
    } else if (error.contains("CLUSTERDOWN ")) {
      return WRITES.problem(
          "The cluster is down" + so,
          "Bring back the primaries that CLUSTER NODES marks as failed, or assign the missing slots"
              + " with redis-cli --cluster fix");
    }
    return WRITES.problem(
        "A script failed" + so + ": " + error, "Look for the cause in Redis's log");
  }

  static Finding cannotSave(String error) {
    String message = "Redis refuses writes because it cannot save, so no lock can be taken";
    String remedy = "Mend the fault of the disk that its log names";
    return error.contains("RDB")
        ? WRITES.problem(
            message,
            remedy + ", or let it go on without snapshots:",
            "CONFIG SET stop-writes-on-bgsave-error no")
        : WRITES.problem(message, remedy);
  }

  private static boolean isDenial(String error) {
    return BY_ACL.matcher(error).find() || NOT_OFFERED.matcher(error).find();
  }

  private static List<String> matching(Map<String, String> errors, Pattern kind) {
    return errors.entrySet().stream()
        .filter(error -> kind.matcher(error.getValue()).find())
        .map(Map.Entry::getKey)
        .toList();
  }
}
