package io.holdfast.internal.redis.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** The suite {@code jedis} runs these on each version of Jedis. */
class JedisSocketTest {
  private final RedisConnection connection = new RedisConnection("the server");

  @Test
  void aLoginWithoutCredentialsSendsNothing() {
    ByteArrayOutputStream sent = new ByteArrayOutputStream();

    connection.logIn(InputStream.nullInputStream(), sent, new Login(connection, null, null));

    assertThat(sent.size()).isZero();
  }

  @Test
  void aWriteThatFailsTakesNothingFromTheRepliesThatAnotherThreadReads() throws IOException {
    InputStream replies = new ByteArrayInputStream(Resp.bytes(":12345\r\n"));
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    connection.logIn(replies, closed, new Login(connection, null, null));

    assertThatExceptionOfType(JedisConnectionException.class)
        .isThrownBy(
            () -> {
              connection.write(new byte[][] {Resp.bytes("ECHO"), new byte[100_000]});
              connection.flush();
            });

    assertThat(replies.available()).isEqualTo(8);
  }
}
