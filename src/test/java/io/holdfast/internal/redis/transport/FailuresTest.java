package io.holdfast.internal.redis.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.store.StoreException.Kind;
import java.net.SocketException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisDataException;

class FailuresTest {
  private static final HostAndPort NODE = new HostAndPort("redis", 6379);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          NOT_RUN        | LOADING Redis is loading the dataset in memory
          NOT_RUN        | BUSY Redis is busy running a script. You can only call SCRIPT KILL
          NOT_RUN        | ERR max number of clients reached
          NOT_RUN        | OOM command not allowed script: 1f, on @user_script:9.
          NOT_RUN        | ERR Error running script (call to f_1f): @user_script:9: -READONLY You can't
          REFUSED        | NOPERM this user has no permissions to run the 'evalsha' command
          REFUSED        | ERR unknown command 'EVAL'
          REFUSED_MIDWAY | ERR ACL failure in script: no permissions script: 1f, on @user_script:9.
          REFUSED_MIDWAY | ERR The user executing the script can't run this script: 1f, on @user_script:9.
          UNKNOWN        | ERR Script killed by user with SCRIPT KILL... script: 1f, on @user_script:9.
          UNKNOWN        | CLUSTERDOWN The cluster is down script: 1f, on @user_script:9.
          UNKNOWN        | ERR upstream timed out
          """)
  void onlyAnErrorThatRulesOutAWriteCountsAsNotRun(Kind kind, String reply) {
    Call<Object> call = Call.command(0, 0, Resp.words("PING"), pong -> pong);

    assertThat(Failures.ofReply(NODE, call, new JedisDataException(reply)).kind()).isEqualTo(kind);
  }

  /** Whether Java sees the server's alert or this first is a race. */
  @Test
  void aBrokenPipeInAFirstTlsHandshakeIsARefusedCertificate() {
    SocketException hungUp = new SocketException("Broken pipe");

    assertThat(Failures.ofConnecting(NODE, hungUp, Advice.MAY_BE_PLAIN))
        .hasMessageContaining("holdfast.tls.certificate")
        .hasFieldOrPropertyWithValue("kind", Kind.REFUSED);
    assertThat(Failures.ofConnecting(NODE, hungUp, "").kind()).isEqualTo(Kind.NOT_RUN);
  }

  @Test
  void anUnknownReplyToALoginIsNotQuoted() {
    assertThat(Failures.ofAuth(NODE, new JedisDataException("ERR bad token sesame"), "", ""))
        .hasMessageNotContaining("sesame")
        .hasNoCause();
  }
}
