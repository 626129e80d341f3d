package io.holdfast.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import io.holdfast.testing.RedisServer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.Protocol;

/** The output of {@code doctor --json}. */
record Diagnosis(String level, List<Finding> findings) {

  record Finding(
      String server,
      String check,
      String level,
      String message,
      String remedy,
      List<String> commands) {

    /** Runs the remedy's commands, as an administrator would. */
    void mend(RedisServer redis) {
      assertThat(commands).isNotEmpty();
      for (String command : commands) {
        String[] words = command.split(" ", -1);
        String[] arguments = Arrays.copyOfRange(words, 1, words.length);
        redis.call(admin -> admin.sendCommand(Protocol.Command.valueOf(words[0]), arguments));
      }
    }
  }

  /** Runs the doctor with these further settings, and checks its exit status. */
  static Diagnosis of(Cli cli, int status, String... settings) {
    Stream<String> options = Arrays.stream(settings).map(setting -> "--set=" + setting);
    String[] arguments =
        Stream.concat(Stream.of("doctor", "--json"), options).toArray(String[]::new);
    return new Gson().fromJson(cli.run(arguments).expect(status).json(), Diagnosis.class);
  }

  List<Finding> all(String check) {
    return findings.stream().filter(finding -> finding.check.equals(check)).toList();
  }

  /** The one finding of this check, which must have this level. */
  Finding one(String check, String level) {
    assertThat(all(check))
        .as("%s in %s", check, findings)
        .map(Finding::level)
        .containsExactly(level);
    return all(check).get(0);
  }
}
