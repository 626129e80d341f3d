package io.holdfast.internal.redis.transport;

import static io.holdfast.testing.Outcomes.resultOf;
import static io.holdfast.testing.Timing.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.internal.config.Settings;
import io.holdfast.internal.redis.topology.Router;
import io.holdfast.internal.store.Store.Io;
import io.holdfast.internal.store.StoreException.Kind;
import io.holdfast.testing.LockTests;
import io.holdfast.testing.Rig;
import org.junit.jupiter.api.Test;

@LockTests
class PipelineTest {
  @Test
  void aCallerThatWritesAfterTheDriverHasLeftDoesNotStrandABatch(Rig rig) throws Exception {
    rig.ownServer();
    Settings settings = Settings.from(rig.settings("timeout=1m"));
    Dialer dialer = new Dialer(settings, settings.endpoints().get(0), null, null);
    Router router = Router.create(settings, settings.endpoints(), dialer);
    Pipeline pipeline =
        new Pipeline(router.node(router.owner(0)), Pipeline.Use.COMMANDS, router.timeout());
    try {
      Call<String> connecting = ping(router);
      pipeline.submit(connecting, Io.BACKGROUND);
      resultOf(connecting);
      eventually().until(pipeline::isIdle);

      Call<String> batched = ping(router);
      pipeline.submit(batched, Io.BATCHED);
      pipeline.write(pipeline.latestConnection());
      pipeline.flush(Io.BACKGROUND);

      assertThat(resultOf(batched)).isEqualTo("PONG");
    } finally {
      pipeline.close(Failures.closed(Kind.UNKNOWN));
      router.close();
    }
  }

  private static Call<String> ping(Router router) {
    return Call.command(router.deadline(), 0, Resp.words("PING"), Resp::text);
  }
}
