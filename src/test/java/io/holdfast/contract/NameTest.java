package io.holdfast.contract;

import static io.holdfast.testing.Backend.CLUSTER;
import static io.holdfast.testing.Backend.MEMORY;
import static io.holdfast.testing.Backend.STANDALONE;
import static io.holdfast.testing.Futures.resultOf;
import static io.holdfast.testing.Kind.FAIR;
import static io.holdfast.testing.Kind.PLAIN;
import static io.holdfast.testing.Kind.READ;
import static io.holdfast.testing.Timing.LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.DistributedLock;
import io.holdfast.LockBusyException;
import io.holdfast.LockHandle;
import io.holdfast.LockInfo;
import io.holdfast.LockManager;
import io.holdfast.testing.Across;
import io.holdfast.testing.Keys;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;

/** Any well-formed text is a name, and a name is only ever text. */
@LockTests
class NameTest {
  private static final List<String> ODD =
      List.of(
          "a",
          "A",
          " a",
          "a ",
          "a\n",
          "a\r\nb",
          "a\0",
          "a\0b",
          "a:",
          "a:queue",
          "{a}",
          "{a}b",
          "{}",
          "{",
          "}{",
          "*",
          "a*",
          "?",
          "[a]",
          "\\",
          "%s",
          "%n",
          "{0}",
          "'",
          "\"",
          "]]",
          "${a}",
          "#{a}",
          "0",
          "-1",
          "null",
          "mode",
          "client:",
          "\u00e9",
          "e\u0301",
          "\u00ff",
          "\ufffd",
          "\u9501",
          "\ud83d\udd12",
          "x".repeat(1_024),
          "x".repeat(1_023),
          "\ud83d\udd12".repeat(256));

  @Across(
      kinds = {PLAIN, FAIR, READ},
      sample = true)
  @Tag("scan")
  void oddNamesAreSeparateLocks(Rig rig) throws Exception {
    List<LockHandle> handles = new ArrayList<>();
    for (String name : ODD) {
      assertThat(rig.kind().of(rig.here(), name).getName()).isEqualTo(name);
      handles.add(rig.kind().of(rig.here(), name).acquire(ZERO));
    }
    assertThat(rig.there().list("", 100))
        .extracting(LockInfo::name)
        .containsExactlyInAnyOrderElementsOf(ODD);

    for (LockHandle handle : handles) {
      DistributedLock rival = rig.kind().rival().of(rig.there(), handle.names().get(0));
      assertThat(rival.tryLock()).isFalse();
      CompletableFuture<LockHandle> waiting = rival.acquireAsync(LONG);
      handle.close();
      resultOf(waiting).close();
    }
  }

  @Across(
      kinds = PLAIN,
      stores = {STANDALONE, CLUSTER})
  void noNameReachesATokenCounter(Rig rig) throws Exception {
    LockHandle first = rig.lock().acquire(LONG);
    first.close();
    byte[] pattern = (rig.prefix() + "*").getBytes(UTF_8);
    List<byte[]> ownKeys =
        rig.servers().stream()
            .flatMap(server -> Keys.call(server, redis -> redis.keys(pattern)).stream())
            .toList();
    assertThat(ownKeys).isNotEmpty();

    for (byte[] key : ownKeys) {
      for (var reading : List.of(UTF_8, ISO_8859_1)) {
        String name = new String(key, reading).substring(rig.prefix().length());
        rig.here().getLock(name).acquire(ZERO).close();
      }
    }

    try (LockHandle second = rig.lock().acquire(ZERO)) {
      assertThat(second.token()).isGreaterThan(first.token());
    }
  }

  @Across(stores = MEMORY)
  void aBadNameIsRefusedBeforeAnythingIsAsked(Rig rig) {
    List<String> bad =
        List.of(
            "",
            " ",
            "\t\n",
            "\ud83d",
            "a\udd12",
            "x".repeat(1_025),
            "\u00e9".repeat(513),
            "x".repeat(5_000_000));
    for (String name : bad) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> rig.kind().of(rig.here(), name))
          .satisfies(refusal -> assertThat(refusal.getMessage()).hasSizeLessThan(300));
    }
  }

  @Across(kinds = PLAIN, stores = MEMORY)
  void nullIsABadName(Rig rig) {
    assertThatIllegalArgumentException().isThrownBy(() -> rig.here().getLock(null));
    assertThatIllegalArgumentException().isThrownBy(() -> rig.here().getMultiLock("a", null));
  }

  @Across(
      kinds = PLAIN,
      stores = {MEMORY, STANDALONE})
  void aNameCannotForgeALineInAMessageOrTheLog(Rig rig) throws Exception {
    String name = rig.name() + " {0} %s\nSEVERE: forged";
    rig.there().getLock(name).acquire(LONG);

    assertThatExceptionOfType(LockBusyException.class)
        .isThrownBy(() -> rig.here().getLock(name).acquire(ZERO))
        .withMessageContaining("{0} %s")
        .withMessageNotContaining("\n")
        .satisfies(busy -> assertThat(busy.lockName()).isEqualTo(name));
    assertThat(rig.there().getLock(name).forceUnlock()).isTrue();
    assertThat(rig.awaitWarning("was lost")).contains("{0} %s").doesNotContain("\n");
  }

  @Across(
      kinds = PLAIN,
      stores = {STANDALONE, CLUSTER})
  void aLockLivesAtItsPrefixAndNameAndIsGoneOnceIdle(Rig rig) throws Exception {
    for (String prefix :
        List.of("none", rig.prefix(), rig.prefix() + "{tag}", rig.prefix() + "{")) {
      String key = (prefix.equals("none") ? "" : prefix) + rig.name();
      LockManager locks = rig.newManager("prefix=" + prefix);
      LockHandle handle = locks.getLock(rig.name()).acquire(LONG);
      assertThat(keysEndingIn(rig.name(), rig)).containsExactly(key);
      handle.close();
      assertThat(keysEndingIn(rig.name(), rig)).isEmpty();
    }
  }

  private static List<String> keysEndingIn(String text, Rig rig) {
    return rig.servers().stream()
        .flatMap(server -> Keys.call(server, redis -> redis.keys("*" + text)).stream())
        .toList();
  }
}
