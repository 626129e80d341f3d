package io.holdfast;

import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.Response.ResponseBuilder;
import jakarta.ws.rs.core.Response.Status;
import jakarta.ws.rs.ext.ExceptionMapper;
import java.lang.System.Logger.Level;

/**
 * Turns a {@link LockException} into an HTTP response. It does nothing until the application
 * declares a subclass as a provider:
 *
 * <pre>{@code
 * @Provider
 * public class Refusals extends LockExceptionMapper {}
 * }</pre>
 *
 * <p>A busy lock is 409, and an unavailable one is 503 with {@code Retry-After}. A lost lock is
 * 500, because the work may have run. The body is {@code application/problem+json}, and names no
 * lock, node, thread or address. The exception's message, which does, goes to the log.
 *
 * <p>The logger has this class's name. A 409 is logged as one line at {@code INFO}, and a 503 as
 * one line at {@code WARNING}; enabling {@code DEBUG} adds their stack traces. A 500 is logged at
 * {@code ERROR}, with its stack trace.
 *
 * <p>Jakarta REST chooses a mapper by the outermost exception, so this one does not see a {@code
 * LockException} that is only the cause of another. For example, if a lock is lost before the
 * commit of a caller's transaction, the container throws {@code TransactionalException} or {@code
 * EJBTransactionRolledbackException}. The client then gets the runtime's usual 500, whose body may
 * quote the exception. To get the {@code LockLostException} itself, put {@link Locked} on the CDI
 * method that begins the transaction, or on one that calls it.
 */
public class LockExceptionMapper implements ExceptionMapper<LockException> {
  // No other class may refer to this one, since applications without Jakarta REST cannot load it.

  private static final System.Logger LOG = System.getLogger(LockExceptionMapper.class.getName());
  private static final int RETRY_AFTER_SECONDS = 5;

  /** Creates the mapper. */
  public LockExceptionMapper() {}

  /** Logs the exception, and returns the response for it. */
  @Override
  public Response toResponse(LockException exception) {
    if (exception instanceof LockBusyException) {
      logRefusal(Level.INFO, "Answering 409: ", exception);
      return problem(Status.CONFLICT, "The resource is in use. Try again later.").build();
    }
    if (exception instanceof LockUnavailableException) {
      logRefusal(Level.WARNING, "Answering 503: ", exception);
      return problem(Status.SERVICE_UNAVAILABLE, "The request cannot be served now.")
          .header(HttpHeaders.RETRY_AFTER, Integer.toString(RETRY_AFTER_SECONDS))
          .build();
    }
    LOG.log(Level.ERROR, "Answering 500: " + exception.getMessage(), exception);
    return problem(Status.INTERNAL_SERVER_ERROR, "The request may or may not have taken effect.")
        .build();
  }

  /** In an outage every request is refused, so the stack trace is left out unless debugging. */
  private static void logRefusal(Level level, String answer, LockException exception) {
    Throwable trace = LOG.isLoggable(Level.DEBUG) ? exception : null;
    LOG.log(level, answer + exception.getMessage(), trace);
  }

  /** The body of RFC 9457, as a string, which needs no JSON provider. Nothing here is escaped. */
  private static ResponseBuilder problem(Status status, String detail) {
    String body =
        "{\"type\":\"about:blank\",\"title\":\"%s\",\"status\":%s,\"detail\":\"%s\"}"
            .formatted(status.getReasonPhrase(), status.getStatusCode(), detail);
    return Response.status(status).type("application/problem+json").entity(body);
  }
}
