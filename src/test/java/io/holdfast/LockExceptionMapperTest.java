package io.holdfast;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.ext.Provider;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.glassfish.jersey.CommonProperties;
import org.glassfish.jersey.internal.MapPropertiesDelegate;
import org.glassfish.jersey.server.ApplicationHandler;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.ContainerResponse;
import org.glassfish.jersey.server.ResourceConfig;
import org.glassfish.jersey.server.ServerProperties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The mapper in Jersey, which runs here with no server and no JSON provider. */
class LockExceptionMapperTest {
  private static final String MESSAGE = "Lock 'stock:{0}' is held by node-7 at 127.0.0.1:6379";

  private final LockException busy = new LockBusyException("stock:{0}", MESSAGE);
  private final LockException down = new LockUnavailableException("stock:{0}", MESSAGE);
  private final LockException lost = new LockLostException("stock:{0}", LockLost.Reason.REMOVED);
  private final Logger logger = Logger.getLogger(LockExceptionMapper.class.getName());
  private final List<LogRecord> log = new ArrayList<>();

  @Provider
  public static class Refusals extends LockExceptionMapper {}

  @Path("/")
  public static class Failing {
    private final RuntimeException failure;

    Failing(RuntimeException failure) {
      this.failure = failure;
    }

    @GET
    @Produces("text/html")
    public String get() {
      throw failure;
    }
  }

  private record Reply(int status, String type, String retryAfter, String body) {}

  @BeforeEach
  void captureTheLog() {
    logger.setFilter(line -> !log.add(line));
  }

  @AfterEach
  void restoreTheLog() {
    logger.setFilter(null);
    logger.setLevel(null);
  }

  @Test
  void busyIs409AndOneLineOfInformation() throws Exception {
    String body =
        """
        {"type":"about:blank","title":"Conflict","status":409,\
        "detail":"The resource is in use. Try again later."}""";

    assertThat(replyTo(busy)).isEqualTo(new Reply(409, "application/problem+json", null, body));
    assertLogged(Level.INFO, "Answering 409: " + MESSAGE, null);
  }

  @Test
  void aSubclassOfBusyIs409Too() throws Exception {
    assertThat(replyTo(new LockBusyException("stock", MESSAGE) {}).status()).isEqualTo(409);
  }

  @Test
  void unavailableIs503WithRetryAfterAndAWarningWithoutAStackTrace() throws Exception {
    String body =
        """
        {"type":"about:blank","title":"Service Unavailable","status":503,\
        "detail":"The request cannot be served now."}""";

    assertThat(replyTo(down)).isEqualTo(new Reply(503, "application/problem+json", "5", body));
    assertLogged(Level.WARNING, "Answering 503: " + MESSAGE, null);
  }

  @Test
  void lostIs500AndAnErrorWithItsStackTrace() throws Exception {
    String body =
        """
        {"type":"about:blank","title":"Internal Server Error","status":500,\
        "detail":"The request may or may not have taken effect."}""";

    assertThat(replyTo(lost)).isEqualTo(new Reply(500, "application/problem+json", null, body));
    assertLogged(Level.SEVERE, "Answering 500: " + lost.getMessage(), lost);
  }

  @Test
  void debuggingAddsTheStackTraceOfARefusal() throws Exception {
    logger.setLevel(Level.FINE);

    replyTo(down);

    assertLogged(Level.WARNING, "Answering 503: " + MESSAGE, down);
  }

  @Test
  void aWrappedExceptionIsNotMapped() {
    RuntimeException rollback = new IllegalStateException("Rolled back", lost);

    assertThatThrownBy(() -> replyTo(rollback)).cause().isSameAs(rollback);
    assertThat(log).isEmpty();
  }

  @Test
  void aScanForProvidersFindsOnlyTheApplicationsSubclass() {
    assertThat(new ResourceConfig().packages(false, "io.holdfast").getClasses())
        .contains(Refusals.class)
        .doesNotContain(LockExceptionMapper.class);
  }

  private void assertLogged(Level level, String message, Throwable trace) {
    assertThat(log)
        .singleElement()
        .extracting(LogRecord::getLevel, LogRecord::getMessage, LogRecord::getThrown)
        .containsExactly(level, message, trace);
  }

  private static Reply replyTo(RuntimeException failure) throws Exception {
    ResourceConfig application =
        new ResourceConfig(Refusals.class)
            .register(new Failing(failure))
            .property(ServerProperties.WADL_FEATURE_DISABLE, true)
            .property(CommonProperties.PROVIDER_DEFAULT_DISABLE, "ALL");
    ApplicationHandler jersey = new ApplicationHandler(application);
    URI root = URI.create("/");
    ContainerRequest request =
        new ContainerRequest(root, root, "GET", null, new MapPropertiesDelegate(), application);
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    ContainerResponse response = jersey.apply(request, body).get();
    return new Reply(
        response.getStatus(),
        response.getHeaderString("Content-Type"),
        response.getHeaderString("Retry-After"),
        body.toString(UTF_8));
  }
}
