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
import javax.net.ssl.SSLException;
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
    return code(error).equals("NOPERM") || message(error).startsWith("ERR unknown ");
  }

  public static StoreException ofReply(Object node, JedisDataException error) {
    return new StoreException(kind(error), node + " said: " + quote(error), null);
  }

  /** An error reply while a connection was being set up, when no call has been sent. */
  static StoreException ofHandshake(Object node, JedisDataException error) {
    boolean isTransient = kind(error) == Kind.NOT_RUN;
    String hint = code(error).equals("NOAUTH") ? " It needs a password." : "";
    return new StoreException(
        isTransient ? Kind.NOT_RUN : Kind.REFUSED, node + " said: " + quote(error) + hint, null);
  }

  /** Quotes only Redis's own fixed texts, since anything else might repeat the password. */
  static StoreException ofAuth(Object node, JedisDataException error) {
    if (kind(error) == Kind.NOT_RUN || code(error).equals("DENIED")) {
      return ofHandshake(node, error);
    }
    String reason;
    if (code(error).equals("WRONGPASS")) {
      reason = "WRONGPASS, a wrong user name or password, or a disabled user";
    } else if (message(error).contains("without any password configured")) {
      reason = "a password is set here, but the server has none";
    } else {
      reason = "it did not accept AUTH with this user name and password";
    }
    return new StoreException(Kind.REFUSED, node + " refused the login: " + reason, null);
  }

  static StoreException ofConnecting(Object node, Throwable failure) {
    for (Throwable t = failure; t != null; t = t.getCause()) {
      if (t instanceof SSLException tls && isRejection(tls)) {
        String message = "TLS with " + node + " failed on a certificate or setting: ";
        return new StoreException(Kind.REFUSED, message + tls.getMessage(), tls);
      }
    }
    String reason = failure instanceof UnknownHostException ? "unknown host" : reason(failure);
    return new StoreException(Kind.NOT_RUN, "Cannot connect to " + node + ": " + reason, failure);
  }

  static StoreException ofBrokenConnection(Object node, Throwable failure) {
    String message = "The connection to " + node + " broke: " + reason(failure);
    return new StoreException(Kind.UNKNOWN, message, failure);
  }

  static StoreException ofTimeout(Kind kind, RedisConnection connection, long nanos) {
    return ofTimeout(kind, connection, "within " + Durations.format(Duration.ofNanos(nanos)));
  }

  static StoreException ofHandshakeTimeout(RedisConnection connection) {
    return ofTimeout(Kind.NOT_RUN, connection, "on connecting");
  }

  private static StoreException ofTimeout(Kind kind, RedisConnection connection, String when) {
    String party = connection.waitingFor();
    String hint = party == null ? "" : ", still waiting for " + party;
    return new StoreException(kind, "No answer from " + connection + " " + when + hint, null);
  }

  public static StoreException closed(Kind kind) {
    return new StoreException(kind, "The lock manager is closed", null);
  }

  /** The reply's text, without the arguments that Redis echoes: they may hold a password. */
  public static String quote(JedisDataException error) {
    String message = message(error);
    int echo = message.indexOf(", with args beginning with");
    return Text.printable(echo < 0 ? message : message.substring(0, echo));
  }

  private static Kind kind(JedisDataException error) {
    String code = code(error);
    String message = message(error);
    if (NO_WRITES.contains(code)) {
      return Kind.NOT_RUN;
    }
    if (message.contains("user_script") || message.contains(" script: ")) {
      boolean permanent =
          code.equals("NOPERM")
              || message.contains("ACL failure")
              || message.contains("The user executing the script")
              || message.contains("Unknown Redis command");
      return permanent ? Kind.REFUSED_MIDWAY : Kind.UNKNOWN;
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
