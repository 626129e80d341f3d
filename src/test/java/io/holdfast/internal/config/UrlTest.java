package io.holdfast.internal.config;

import static io.holdfast.internal.config.Inputs.refusal;
import static io.holdfast.internal.config.Inputs.settings;
import static io.holdfast.internal.config.Inputs.warnings;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLEncoder;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UrlTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://cache                          | redis://cache:6379     |         |
          redis://cache:7000/                    | redis://cache:7000     |         |
          rediss://cache.example:6380/3          | rediss://cache.example:6380/3 |  |
          REDISS://Cache                         | rediss://Cache:6379    |         |
          valkey://cache                         | redis://cache:6379     |         |
          valkeys://cache                        | rediss://cache:6379    |         |
          redis://my_app_redis_1                 | redis://my_app_redis_1:6379 |    |
          redis://[::1]                          | redis://[::1]:6379     |         |
          redis://:pw@[fe80::1%25eth0]:7000/1    | redis://[fe80::1%eth0]:7000/1 |  | pw
          redis://app:pw@cache                   | redis://cache:6379     | app     | pw
          redis://pw@cache                       | redis://cache:6379     |         | pw
          redis://default:@cache                 | redis://cache:6379     |         |
          redis://a%3Ab:p%40%3A%25+%C3%A9@cache  | redis://cache:6379     | a:b     | p@:%+é
          redis://app:p@ss#w/o?r:d@cache/2       | redis://cache:6379/2   | app     | p@ss#w/o?r:d
          redis://:a,b;c d@cache                 | redis://cache:6379     |         | a,b;c d
          redis://:Zm9v+/A==@cache               | redis://cache:6379     |         | Zm9v+/A==
          redis://:100%sure@cache                | redis://cache:6379     |         | 100%sure
          redis://:a%e9b@cache                   | redis://cache:6379     |         | a%e9b
          redis://cache?ssl=True&db=4            | rediss://cache:6379/4  |         |
          redis://cache/?user=app&password=p%40  | redis://cache:6379     | app     | p@
          rediss://cache/1?tls=true&database=1   | rediss://cache:6379/1  |         |
          """)
  void readsUrlsAsProvidersPrintThem(String url, String address, String user, String password) {
    Endpoint endpoint = settings("url=" + url).endpoints().get(0);

    assertThat(endpoint).hasToString(address);
    assertThat(endpoint.user()).isEqualTo(user);
    assertThat(endpoint.password()).isEqualTo(password);
  }

  @ParameterizedTest
  @ValueSource(strings = {" redis://h:1 ", "redis://h:1\r\n", "\"redis://h:1\"", "'redis://h:1'\n"})
  void ignoresWhatPastingAdds(String url) {
    assertThat(settings("url=" + url).endpoints())
        .containsExactly(new Endpoint("h", 1, false, 0, null, null));
  }

  @Test
  void givesIpv6AddressesWithoutBrackets() {
    assertThat(settings("url=redis://[::1]:7000").endpoints().get(0).host()).isEqualTo("::1");
  }

  @Test
  void anyEncodedPasswordComesBackAsItWas() {
    Random random = new Random(1);
    for (int i = 0; i < 500; i++) {
      StringBuilder password = new StringBuilder();
      random.ints(12, 0, 200).forEach(password::appendCodePoint);
      String encoded = URLEncoder.encode(password.toString(), UTF_8).replace("+", "%20");

      assertThat(settings("url=redis://:" + encoded + "@h").endpoints().get(0).password())
          .isEqualTo(password.toString());
    }
  }

  @Test
  void warnsOfOptionsThatHaveNoEffect() {
    assertThat(warnings(() -> settings("url=rediss://h?ssl_cert_reqs=none&token=hunter2&hunter2")))
        .containsExactly(
            "holdfast.url: ignoring the unsupported option ssl_cert_reqs",
            "holdfast.url: ignoring the unsupported option token",
            "holdfast.url: ignoring the unsupported option");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cache:6379                            | must start with redis://
          cache:6380,password=hunter2,ssl=True  | must start with redis://
          redis-cli -u redis://:hunter2@cache   | must start with redis://
          https://:hunter2@cache                | must start with redis://
          redis://                              | no valid host
          redis://:hunter2@                     | no valid host
          redis://:hunter2@my cache             | no valid host
          redis://::1                           | [::1]:port
          redis://fe80::1                       | [::1]:port
          redis://app:hunter2                   | port
          redis://cache:0                       | port
          redis://cache:65536                   | port
          redis://cache:                        | port
          redis://cache/hunter2                 | database
          redis://cache/-1                      | database
          redis://cache#hunter2                 | #
          redis://cache/1?db=2                  | contradicts
          rediss://cache?ssl=false              | contradicts
          redis://cache?ssl=maybe               | neither true nor false
          redis://cache:1?password=hunter2@x    | ambiguous
          redis://:hunter2@a,http://:hunter2@b  | second '://'
          redis://a,redis://:hunter2@b:x        | URL 2 of 2 has a port
          redis://a,redis://b                   | set holdfast.topology
          memory:,redis://:hunter2@a            | keep one
          """)
  void refusesAMalformedUrlWithoutRepeatingIt(String url, String cause) {
    assertThat(refusal("url=" + url)).startsWith("holdfast.url: ").contains(cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis://:p,w@a:1,redis://:p,w@b:2",
        "redis://:p,w@a:1 ,\n  REDIS://:p,w@b:2,",
        "redis://:p,w@a:1 redis://:p,w@b:2",
        "redis://:p,w@a:1;redis://:p,w@b:2",
        "\"redis://:p,w@a:1\", \"redis://:p,w@b:2\"",
        "redis://:p,w@a:1, b:2",
        "redis://a:1,redis://:p,w@b:2,redis://a:1"
      })
  void readsAListOfSeeds(String list) {
    assertThat(settings("topology=cluster", "url=" + list).endpoints())
        .containsExactly(
            new Endpoint("a", 1, false, 0, null, "p,w"),
            new Endpoint("b", 2, false, 0, null, "p,w"));
  }

  @Test
  void sentinelsHaveTheirOwnDefaultPortAndShareTheDatabase() {
    Settings settings =
        settings("topology=sentinel", "sentinel.master=m", "url=redis://a,redis://b:5000/2");

    assertThat(settings.endpoints())
        .map(Endpoint::toString)
        .containsExactly("redis://a:26379/2", "redis://b:5000/2");
  }

  @Test
  void redlockServersKeepTheirOwnCredentials() {
    Settings settings = settings("topology=redlock", "url=redis://:1@a,rediss://:2@b,redis://c");

    assertThat(settings.endpoints()).map(Endpoint::password).containsExactly("1", "2", null);
  }

  @ParameterizedTest
  @CsvSource({"memory:, ''", "' MEMORY: ', ''", "memory:Shop, Shop", "memory://Shop, Shop"})
  void memoryHasAnOptionalName(String url, String name) {
    Settings settings = settings("url=" + url);

    assertThat(settings.memory()).isEqualTo(name);
    assertThat(settings.endpoints()).isEmpty();
  }
}
