package io.holdfast.it.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonObject;
import io.holdfast.DistributedLock;
import io.holdfast.Hold;
import io.holdfast.LockManager;
import io.holdfast.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnlockTest {
  private static final String QUESTION = "[y/N]";

  @AutoClose private final RedisServer redis = RedisServer.start();
  @AutoClose private final Nodes nodes = new Nodes(redis.url());
  private final LockManager web = nodes.node("web-1");
  private final DistributedLock lock = web.getLock("order:42");
  private final Cli cli = Cli.at(redis.url());

  @Test
  void theHolderIsShownAndLosesTheLockToItsWaiter() {
    lock.lock();
    Hold hold = lock.currentHold();
    var waiting = nodes.node("web-2").getLock("order:42").acquireAsync(Duration.ofMinutes(1));

    assertThat(cli.run("unlock", "order:42", "--yes").ok().out()).contains("web-1", "Unlocked");

    assertThat(waiting).succeedsWithin(Duration.ofSeconds(30));
    await().until(() -> !hold.isValid());
  }

  @Test
  void jsonSaysWhoWasRemoved() {
    web.getSemaphore("pool", 3).lock();
    nodes.node("web-2").getSemaphore("pool", 3).lock();

    JsonObject json = cli.run("unlock", "pool", "-y", "--json").ok().json().getAsJsonObject();

    assertThat(json.get("unlocked").getAsBoolean()).isTrue();
    assertThat(json.getAsJsonArray("holders")).hasSize(2);
    assertThat(web.list("", 1)).isEmpty();
  }

  @Test
  void aFreeLockIsAFinding() {
    assertThat(cli.run("unlock", "order:42", "--yes").expect(1).out()).contains("is free");
    JsonObject json =
        cli.run("unlock", "order:42", "-y", "--json").expect(1).json().getAsJsonObject();
    assertThat(json.get("unlocked").getAsBoolean()).isFalse();
  }

  @Test
  void aKeyThatIsNotHoldfastsStays() {
    redis.call(admin -> admin.set("holdfast:text", "data"));
    redis.call(admin -> admin.hset("holdfast:hash", "field", "data"));

    for (String name : new String[] {"text", "hash"}) {
      assertThat(cli.run("unlock", name, "--yes").expect(1).out()).contains("did not write");
    }

    assertThat(redis.<String>call(admin -> admin.get("holdfast:text"))).isEqualTo("data");
    assertThat(redis.<Map<String, String>>call(admin -> admin.hgetAll("holdfast:hash")))
        .isEqualTo(Map.of("field", "data"));
  }

  @Test
  void withNoTerminalAPipedAnswerDoesNotCount() {
    lock.lock();

    assertThat(cli.bash("echo y | \"$JAVA\" -jar \"$JAR\" unlock order:42").expect(2).err())
        .contains("--yes");

    assertThat(lock.isLocked()).isTrue();
  }

  /** Java 22 to 24 have a console without a terminal. With this option, later ones do too. */
  @Test
  void norOnANewerJava() {
    lock.lock();
    String script =
        """
        [[ $("$JAVA" -version 2>&1) == *'version "21'* ]] || option=-Djdk.console=jdk.internal.le
        echo y | "$JAVA" $option -jar "$JAR" unlock order:42
        """;

    Result result = cli.onJava(Path.of(System.getenv("NEWER_JDK"))).bash(script);

    assertThat(result.expect(2).err()).contains("--yes");
    assertThat(lock.isLocked()).isTrue();
  }

  @Test
  void onATerminalItAsksFirst() throws IOException {
    lock.lock();

    try (Running unlock = cli.onTerminal().start("unlock", "order:42")) {
      unlock.awaitText(QUESTION);
      assertThat(unlock.out()).contains("web-1");
      assertThat(lock.isLocked()).isTrue();
      unlock.type(" Yes \n");
      unlock.finish().expect(0);
    }

    assertThat(lock.isLocked()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"n\n", "\n", "\004"})
  void anyOtherAnswerKeepsTheLock(String answer) throws IOException {
    lock.lock();

    try (Running unlock = cli.onTerminal().start("unlock", "order:42")) {
      unlock.awaitText(QUESTION);
      unlock.type(answer);
      assertThat(unlock.finish().expect(1).out()).contains("Nothing was unlocked");
    }

    assertThat(lock.isLocked()).isTrue();
  }

  @Test
  void aSuccessorThatCameDuringTheQuestionSurvives() throws IOException {
    lock.lock();

    try (Running unlock = cli.onTerminal().start("unlock", "order:42")) {
      unlock.awaitText(QUESTION);
      // The same node and thread, so that only the hold's id tells the two apart.
      lock.unlock();
      lock.lock();
      unlock.type("y\n");
      assertThat(unlock.finish().expect(1).out()).contains("Nothing was unlocked");
    }

    assertThat(lock.isLocked()).isTrue();
    assertThat(lock.currentHold().isValid()).isTrue();
  }

  @Test
  void soDoesAReaderThatJoinedThoseShown() throws IOException {
    web.getReadWriteLock("doc").readLock().lock();

    try (Running unlock = cli.onTerminal().start("unlock", "doc")) {
      unlock.awaitText(QUESTION);
      nodes.node("web-2").getReadWriteLock("doc").readLock().lock();
      unlock.type("y\n");
      unlock.finish().expect(0);
    }

    assertThat(web.list("doc", 1).get(0).holders())
        .singleElement()
        .matches(holder -> holder.node().equals("web-2"));
  }
}
