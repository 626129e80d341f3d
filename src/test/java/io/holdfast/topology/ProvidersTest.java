package io.holdfast.topology;

import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.LONG;
import static io.holdfast.testing.Timing.throughout;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockHandle;
import io.holdfast.testing.Identity;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Port;
import io.holdfast.testing.RedisCluster;
import io.holdfast.testing.RedisServer;
import io.holdfast.testing.Rig;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each provider in docs/redis.md, as far as a Redis with TLS and an ACL can imitate it. A cluster
 * of one node that is used as a standalone server refuses keys in several slots, as a sharding
 * proxy does.
 */
@LockTests
class ProvidersTest {
  private static Identity forName;
  private static Identity forAddress;

  @BeforeAll
  static void generateCertificates(@TempDir Path directory) throws Exception {
    forName = Identity.generate(directory, "name");
    forAddress = Identity.generate(directory, "address", "-keyalg EC -ext san=ip:" + Port.HOST);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ElastiCache            | 0 | localhost | app     | -config                           |
          ElastiCache Serverless | 1 | localhost | app     | -config -time -wait -keys -select | topology=cluster tls.host-name=localhost
          MemoryDB, Azure (OSS)  | 2 | localhost | app     | -config                           | topology=cluster tls.host-name=localhost
          Azure                  | 0 | localhost | default | -config -cluster                  |
          Memorystore            | 0 | 127.0.0.1 | default | -config -client -acl              |
          Redis Cloud            | 1 | localhost | default | -config -cluster -select          | client-certificate
          Upstash                | 0 | localhost | default | -config -wait -info -select -role |
          """)
  void locksAreHandedOverRenewedAndListed(
      String provider, int shards, String host, String user, String denied, String more, Rig rig)
      throws Exception {
    Identity identity = host.equals(Port.HOST) ? forAddress : forName;
    boolean mutual = "client-certificate".equals(more);
    List<RedisServer> servers = start(rig, shards, identity, mutual);
    String[] rules = ("on resetpass >sesame ~* &* +@all " + denied).split(" ");
    servers.forEach(server -> server.call(redis -> redis.aclSetUser(user, rules)));
    rig.configure(
        "url=rediss://%s:%d".formatted(host, servers.get(0).port()),
        "username=" + user,
        "password=sesame",
        "tls.trust-store=" + identity.certificate(),
        "lease=3s");
    if (mutual) {
      rig.configure("tls.certificate=" + identity.certificate(), "tls.key=" + identity.key());
    } else if (more != null) {
      rig.configure(more.split(" "));
    }
    List<String> names = List.of(rig.name(), "b", "c");

    LockHandle first = rig.here().getMultiLock(names).acquire(LONG);
    List<CompletableFuture<LockHandle>> waiters =
        names.stream().map(name -> rig.there().getLock(name).acquireAsync(LONG)).toList();
    throughout(ofSeconds(4), () -> assertThat(first.isValid()).as(provider).isTrue());
    assertThat(rig.there().list("", 10)).hasSize(3).allMatch(lock -> lock.waiters() == 1);
    long token = rig.token(first);
    first.close();

    assertThat(rig.token(resultOf(waiters.get(0)))).isGreaterThan(token);
    for (CompletableFuture<LockHandle> waiter : waiters) {
      resultOf(waiter).close();
    }
    assertThat(rig.here().list("", 10)).isEmpty();
  }

  private static List<RedisServer> start(Rig rig, int shards, Identity identity, boolean mutual) {
    String[] arguments =
        Stream.concat(
                Stream.of(identity.tlsOnly()),
                Stream.of("--tls-auth-clients", mutual ? "yes" : "no"))
            .toArray(String[]::new);
    return shards == 0
        ? List.of(rig.closeLater(RedisServer.start(arguments)))
        : rig.closeLater(RedisCluster.start(shards, false, ofSeconds(15), arguments)).nodes();
  }
}
