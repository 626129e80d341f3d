package io.holdfast.internal.redis.scripts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.holdfast.internal.redis.transport.Call;
import io.holdfast.internal.redis.transport.Resp;
import io.holdfast.internal.redis.transport.Script;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The Lua scripts. Each file names its inputs and replies at the top. */
@SuppressWarnings("ImmutableEnumChecker") // Each caches what it reads from its file.
public enum LockScript implements Script {
  ACQUIRE,
  HEARTBEATS,
  RENEW,
  RENEWALS,
  RELEASE,
  INSPECT,
  QUEUE,
  REPORTS,
  EVICT,
  ADOPT,
  INTEROP_ACQUIRE,
  INTEROP_RENEW,
  INTEROP_RELEASE,
  INTEROP_EVICT;

  private static final String FOLDER = "/io/holdfast/internal/redis/";
  private static final String INCLUDE = "--include ";

  private volatile byte @Nullable [] source;
  private volatile byte @Nullable [] digest;

  /** A call of this script. The lock's own key comes first. */
  public <T> Call<T> call(
      long deadline, int slot, byte[][] keys, byte[][] arguments, Function<Object, T> decoder) {
    return Call.script(deadline, slot, this, keys, arguments, decoder)
        .worksOnFirstKey(worksOnLockKeyAlone());
  }

  /** A hold can be renewed or ended without the other keys, which a half-moved slot refuses. */
  private boolean worksOnLockKeyAlone() {
    return switch (this) {
      case RENEW, RELEASE, EVICT, INTEROP_RENEW, INTEROP_RELEASE, INTEROP_EVICT -> true;
      case ACQUIRE, HEARTBEATS, RENEWALS, INSPECT, QUEUE, REPORTS, ADOPT, INTEROP_ACQUIRE -> false;
    };
  }

  /** The text for {@code EVAL}: includes resolved, and without comments or indentation. */
  @Override
  public byte[] source() {
    byte[] known = source;
    if (known == null) {
      StringBuilder text = new StringBuilder();
      append(name().toLowerCase(Locale.ROOT).concat(".lua"), text);
      known = Resp.bytes(text.toString());
      source = known;
    }
    return known;
  }

  @Override
  public byte[] digest() {
    byte[] known = digest;
    if (known == null) {
      try {
        byte[] sha = MessageDigest.getInstance("SHA-1").digest(source());
        known = Resp.bytes(HexFormat.of().formatHex(sha));
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalStateException("This JVM has no SHA-1, by which Redis names scripts", e);
      }
      digest = known;
    }
    return known;
  }

  // No script has two dashes inside a string, so they always start a comment.
  private static void append(String file, StringBuilder text) {
    for (String line : read(file).split("\n", -1)) {
      int comment = line.indexOf("--");
      String code = (comment < 0 ? line : line.substring(0, comment)).strip();
      if (line.startsWith(INCLUDE)) {
        append(line.substring(INCLUDE.length()).strip(), text);
      } else if (!code.isEmpty()) {
        text.append(code).append('\n');
      }
    }
  }

  private static String read(String file) {
    try (InputStream in =
        requireNonNull(LockScript.class.getResourceAsStream(FOLDER + file), file)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file + " from the Holdfast jar", e);
    }
  }
}
