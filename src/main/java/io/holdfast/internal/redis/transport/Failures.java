package io.holdfast.internal.redis.transport;

import io.holdfast.internal.config.Durations;
import io.holdfast.internal.store.StoreException;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.internal.text.Text;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * Turns errors into {@link StoreException}s, which say whether the command may have run. When in
 * doubt, it may. A {@code node} is anything that prints as the server's name and address.
 */
public final class Failures {
  /** States in which Redis refuses the first write of a script, so that it has changed nothing. */
  private static final List<String> NO_WRITES = List.of("OOM", "READONLY", "NOREPLICAS", "MISCONF");

  private static final Set<String> TRANSIENT =
      Set.of(
          "LOADING", "BUSY", "MASTERDOWN", "CLUSTERDOWN", "TRYAGAIN", "NOSCRIPT", "MOVED", "ASK");
  private static final Set<String> PERMANENT =
      Set.of("NOAUTH", "WRONGPASS", "NOPERM", "DENIED", "CROSSSLOT");

  /** How servers and proxies say that they do not have a command, or do not let it be used. */
  private static final String NOT_OFFERED =
      "^ERR .*(unknown (sub)?command|unsupported command|cluster support disabled"
          + "|command.* (not (allowed|supported|available)|is disabled))";

  private static final String DENIED_IN_SCRIPT =
      "^NOPERM|ACL failure|The user executing the script|Unknown Redis command|" + NOT_OFFERED;

  private static final Pattern DIGEST =
      Pattern.compile(" script: \\p{XDigit}{40},| \\(call to f_\\p{XDigit}{40}\\)");

  private Failures() {}

  /** The first word of an error reply, also where Redis 6 has wrapped it in a script's error. */
  public static String code(JedisDataException error) {
    String message = message(error);
    if (message.startsWith("ERR Error running script")) {
      for (String state : NO_WRITES) {
        if (message.contains(" -" + state + " ")) {
          return state;
        }
      }
    }
    int space = message.indexOf(' ');
    return space < 0 ? message : message.substring(0, space);
  }

  /** Whether this user may not use the command, or the server does not have it. */
  static boolean isDenial(JedisDataException error) {
    return code(error).equals("NOPERM") || Advice.has(message(error), NOT_OFFERED);
  }

  public static StoreException ofReply(Object node, Call<?> call, JedisDataException error) {
    Kind kind = kind(error);
    String denied = kind == Kind.REFUSED_MIDWAY ? commandAt(call.script(), message(error)) : "";
    if (denied.isEmpty()) {
      return new StoreException(kind, describe(node, error), null);
    }
    String advice =
        denied.equals("TIME")
            ? "Allow TIME, or on Redis 7 and later PEXPIRETIME"
            : "Allow it in the ACL of holdfast.username";
    String message = node + " does not let our scripts use " + denied + ": " + quote(error);
    return new StoreException(kind, Advice.add(message, advice), null);
  }

  static String describe(Object node, JedisDataException error) {
    return Advice.add(node + " said: " + quote(error), Advice.onReply(message(error)));
  }

  /**
   * An error reply while a connection was being set up, when no call has been sent. Only one that
   * is known to last is final, since a proxy answers {@code ERR} while it has no server.
   */
  static StoreException ofHandshake(Object node, JedisDataException error, String ifNoPassword) {
    boolean lasts =
        kind(error) == Kind.REFUSED || Advice.has(message(error), "DB index|in cluster mode");
    String message = describe(node, error);
    return new StoreException(
        lasts ? Kind.REFUSED : Kind.NOT_RUN,
        code(error).equals("NOAUTH") ? Advice.add(message, ifNoPassword) : message,
        null);
  }

  /**
   * Quotes only Redis's own fixed texts, since anything else might repeat the password. A general
   * error is worth retrying: a service that checks access tokens gives one while it is unwell.
   *
   * @param source where the credentials came from
   * @param otherCause advice in case the credentials are right, but meant for another server
   */
  static StoreException ofAuth(
      Object node, JedisDataException error, String source, String otherCause) {
    String code = code(error);
    String message = message(error);
    if (kind(error) == Kind.NOT_RUN || code.equals("DENIED")) {
      return ofHandshake(node, error, "");
    }
    String reason;
    if (code.equals("WRONGPASS") || Advice.has(message, "invalid (username.)?password")) {
      reason = "WRONGPASS, a wrong or missing user name, a wrong password, or a disabled user";
    } else if (Advice.has(message, "without any password configured|no password is set")) {
      reason = "a password is set here, but the server has none";
    } else if (Advice.has(message, "wrong number of arguments|syntax error")) {
      reason = "it takes a password, but no user name";
    } else if (kind(error) == Kind.REFUSED) {
      reason = "it did not accept AUTH with this user name and password";
    } else {
      String failed = node + " answered AUTH with a general error. If that lasts, check " + source;
      return new StoreException(Kind.NOT_RUN, failed, null);
    }
    String refusal = node + " refused the login: " + reason + ". Check " + source;
    return new StoreException(Kind.REFUSED, Advice.add(refusal, otherCause), null);
  }

  static StoreException ofConnecting(Object node, Throwable failure, String advice) {
    if (failure instanceof LinkageError error && error.toString().contains("clients")) {
      return new StoreException(Kind.REFUSED, JedisVersion.unfit(error), error);
    }
    for (Throwable t = failure; t != null; t = t.getCause()) {
      if (t instanceof SSLException tls && isRejection(tls)) {
        String message = "TLS with " + node + " failed on a certificate or setting: ";
        message += Text.printable(message(tls));
        return new StoreException(Kind.REFUSED, Advice.add(message, Advice.onTls(tls)), tls);
      }
    }
    String reason = failure instanceof UnknownHostException ? "unknown host" : reason(failure);
    String message = "Cannot connect to " + node + ": " + reason;
    if (reason.startsWith("Broken pipe") && Advice.isForTls(advice)) {
      // Only a later write can fail so. The server has spoken TLS and hung up on our certificate,
      // and Java does not read its alert after a failed write.
      return new StoreException(
          Kind.REFUSED, Advice.add(message, Advice.CLIENT_CERTIFICATE), failure);
    }
    return new StoreException(Kind.NOT_RUN, Advice.add(message, advice), failure);
  }

  static StoreException ofBrokenConnection(Object node, Throwable failure) {
    String message = "The connection to " + node + " broke: " + reason(failure);
    return new StoreException(Kind.UNKNOWN, message, failure);
  }

  static StoreException ofTimeout(Kind kind, RedisConnection connection, long nanos) {
    return ofTimeout(kind, connection, "within " + Durations.format(Duration.ofNanos(nanos)));
  }

  static StoreException ofFullQueue(Node node) {
    String message = "Too many commands are waiting for " + node + " to answer again";
    return new StoreException(Kind.NOT_RUN, message, null);
  }

  static StoreException ofHandshakeTimeout(RedisConnection connection) {
    return ofTimeout(Kind.NOT_RUN, connection, "on connecting");
  }

  private static StoreException ofTimeout(Kind kind, RedisConnection connection, String when) {
    String party = connection.waitingFor();
    String message = "No answer from " + connection + " " + when;
    return new StoreException(
        kind,
        party == null
            ? Advice.add(message, connection.advice())
            : message + ", still waiting for " + party,
        null);
  }

  public static StoreException closed(Kind kind) {
    return new StoreException(kind, "The lock manager is closed", null);
  }

  /**
   * The reply's text, without the arguments that Redis echoes, which may hold a password, and
   * without a script's digest.
   */
  public static String quote(JedisDataException error) {
    String message = message(error);
    int echo = message.indexOf(", with args beginning with");
    String text = Text.printable(echo < 0 ? message : message.substring(0, echo));
    return DIGEST.matcher(text).replaceAll("");
  }

  /** What the script calls on the line that an error gives. Redis 7.0 names no denied command. */
  private static String commandAt(@Nullable Script script, String error) {
    Matcher place = Pattern.compile("user_script: ?(\\d{1,5})").matcher(error);
    if (script == null || !place.find()) {
      return "";
    }
    return Resp.text(script.source())
        .lines()
        .skip(Math.max(0, Integer.parseInt(place.group(1)) - 1))
        .limit(1)
        .flatMap(line -> Pattern.compile("redis\\.call\\('(\\w+)'").matcher(line).results())
        .map(command -> command.group(1))
        .collect(Collectors.joining(" or "));
  }

  private static Kind kind(JedisDataException error) {
    String code = code(error);
    String message = message(error);
    if (NO_WRITES.contains(code)) {
      return Kind.NOT_RUN;
    }
    if (message.contains("user_script") || message.contains(" script: ")) {
      return Advice.has(message, DENIED_IN_SCRIPT) ? Kind.REFUSED_MIDWAY : Kind.UNKNOWN;
    }
    if (TRANSIENT.contains(code) || message.startsWith("ERR max number of clients")) {
      return Kind.NOT_RUN;
    }
    return PERMANENT.contains(code) || isDenial(error) ? Kind.REFUSED : Kind.UNKNOWN;
  }

  /** Whether one side turned the other down, rather than the connection breaking meanwhile. */
  private static boolean isRejection(SSLException failure) {
    for (Throwable t = failure; t != null; t = t.getCause()) {
      if (t instanceof GeneralSecurityException) {
        return true;
      }
    }
    return message(failure).contains("Received fatal alert")
        || message(failure).contains("unrecognized SSL message");
  }

  private static String reason(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause != null ? reason(cause) : Text.printable(message(failure));
  }

  private static String message(Throwable failure) {
    String message = failure.getMessage();
    return message != null ? message : failure.getClass().getName();
  }
}
