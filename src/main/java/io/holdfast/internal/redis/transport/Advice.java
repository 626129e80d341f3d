package io.holdfast.internal.redis.transport;

import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** What is probably wrong with a set-up, and which setting to change. Empty if nothing is known. */
final class Advice {
  static final String CHECK_URL = "Check the host and port in holdfast.url";
  static final String ANNOUNCED =
      "The cluster or a sentinel gave this address. If it cannot be reached from here, change what"
          + " the server announces, or translate it with a HostAndPortMapper in a @ForLocks bean";
  static final String MAY_NEED_TLS =
      "If this port expects TLS, start holdfast.url with rediss://; otherwise check that it is"
          + " Redis's port";
  private static final String IF_PLAIN = "If this port does not use TLS";
  static final String MAY_BE_PLAIN =
      IF_PLAIN + ", start holdfast.url with redis://, or give the TLS port";
  private static final String MAY_WANT_CERTIFICATE =
      "The server may want a client certificate that it trusts";
  static final String CLIENT_CERTIFICATE =
      MAY_WANT_CERTIFICATE
          + ": check holdfast.tls.certificate and"
          + " holdfast.tls.key, or holdfast.tls.key-store";
  static final String NO_DATABASES = "Behind a proxy, remove the database from holdfast.url";
  static final String MAY_BE_SENTINEL =
      "If this is a Sentinel, set holdfast.topology=sentinel and holdfast.sentinel.master";
  static final String MAY_NOT_BE_SENTINEL =
      "If this is not a Sentinel, list the sentinels in holdfast.url, usually on port 26379, or"
          + " change holdfast.topology";

  /** A Redis that is full or read-only answers every call with an error that is matched here. */
  private static final Map<String, Pattern> PATTERNS = new ConcurrentHashMap<>();

  private Advice() {}

  /** The message, and the advice as a further sentence. */
  static String add(String message, String advice) {
    return advice.isEmpty() ? message : message + (message.endsWith(".") ? " " : ". ") + advice;
  }

  /**
   * Whether this advice is for a step of a first TLS connection, whichever manager's keys it names.
   */
  static boolean isForTls(String advice) {
    return advice.startsWith(IF_PLAIN) || advice.startsWith(MAY_WANT_CERTIFICATE);
  }

  static String onReply(String reply) {
    if (has(reply, "^ERR unknown command .(eval|evalsha|select|scan)\\b")) {
      return MAY_BE_SENTINEL + "; otherwise the server must allow that command";
    } else if (has(reply, "^ERR unknown command .sentinel")) {
      return MAY_NOT_BE_SENTINEL;
    } else if (has(reply, "^ERR unknown command .cluster|cluster support disabled")) {
      return "It is not part of a cluster: set holdfast.topology to standalone, or to sentinel if"
          + " it is a Sentinel";
    } else if (has(reply, "DB index|SELECT is not allowed in cluster mode")) {
      return "Change the database at the end of holdfast.url. For a cluster, remove it and set"
          + " holdfast.topology=cluster";
    } else if (has(reply, "\\bREADONLY\\b")) {
      return "Unless a failover is under way, holdfast.url names a replica; give the primary";
    } else if (has(reply, "^(ASK|MOVED) \\d+ \\?:")) {
      return "The cluster cannot name that node: set cluster-announce-hostname on every node";
    } else if (has(reply, "^CROSSSLOT")) {
      return "Put a hash tag in holdfast.prefix, as in {holdfast}:";
    } else if (has(reply, "^NOPERM .*\\bkeys?\\b")) {
      return "The ACL of holdfast.username must allow every key that starts with holdfast.prefix";
    } else if (has(reply, "^NOPERM")) {
      return "Allow that in the user's ACL, or change holdfast.username";
    }
    return "";
  }

  static String onTls(SSLException failure) {
    String text = String.valueOf(failure.getMessage());
    for (Throwable t = failure; t != null; t = t.getCause()) {
      if (t instanceof CertificateExpiredException
          || t instanceof CertificateNotYetValidException) {
        return "Renew the server's certificate, or correct this machine's clock";
      }
    }
    if (has(text, "No (subject alternative|name matching)")) {
      return "Use a name from the server's certificate in holdfast.url. Where Redis announces IP"
          + " addresses, set holdfast.tls.host-name to that name";
    } else if (has(text, "Illegal given domain name")) {
      return "Java verifies no name with an underscore: use another in holdfast.url or"
          + " holdfast.tls.host-name";
    } else if (has(text, "unrecognized SSL message")) {
      return MAY_BE_PLAIN;
    } else if (has(text, "alert: (protocol_version|insufficient_security)")) {
      return "The server and this JVM have no TLS version or cipher in common";
    } else if (has(text, "alert: unrecognized_name")) {
      return "The server does not know this name: check holdfast.url and holdfast.tls.host-name";
    } else if (has(text, "Received fatal alert")) {
      return CLIENT_CERTIFICATE;
    }
    return "Put the certificate of the server's CA in holdfast.tls.trust-store";
  }

  /** The pattern must be a constant, because it is kept once compiled. */
  static boolean has(String text, String pattern) {
    return PATTERNS
        .computeIfAbsent(pattern, regex -> Pattern.compile(regex, Pattern.CASE_INSENSITIVE))
        .matcher(text)
        .find();
  }
}
