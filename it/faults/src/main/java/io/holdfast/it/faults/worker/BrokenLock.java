package io.holdfast.it.faults.worker;

import static io.holdfast.it.faults.history.Event.Held.EXCLUSIVE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.Hold;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Timer;
import redis.clients.jedis.Jedis;

/**
 * A lock that is wrong on purpose, so that the checker can be seen to fail. It tests and sets its
 * key in two steps, takes its tokens from a clock that counts seconds, keeps a key for every name,
 * and on closing leaves its connections and its thread behind.
 */
final class BrokenLock implements Workload {
  private final Coordinator coordinator;
  private final String worker;
  private final Map<String, String> settings;
  private final Timer neverCancelled = new Timer("broken-lock-timer", true);

  BrokenLock(Coordinator coordinator, String worker, Map<String, String> settings) {
    this.coordinator = coordinator;
    this.worker = worker;
    this.settings = settings;
  }

  @Override
  public List<Lane> lanes() {
    List<String> names = new ArrayList<>(Names.contended(settings));
    names.addAll(List.of(Names.LONG, Names.own(worker)));
    URI url = URI.create(Objects.requireNonNull(settings.get("holdfast.url")));
    List<Lane> lanes = new ArrayList<>();
    for (String name : names) {
      Jedis redis = new Jedis(url);
      lanes.add(random -> round(redis, name, random));
    }
    return lanes;
  }

  @Override
  public void close() {
    neverCancelled.purge();
  }

  private void round(Jedis redis, String name, Random random) throws InterruptedException {
    MILLISECONDS.sleep(random.nextLong(100));
    if (!redis.exists(name)) {
      MILLISECONDS.sleep(20);
      redis.set(name, worker);
      redis.set("last-holder:" + name, worker);
      Hold hold = new AlwaysValid(List.of(name), System.currentTimeMillis() / 1_000);
      new Job(coordinator, worker, "broken", EXCLUSIVE, 50).run(hold);
      redis.del(name);
    }
  }

  private record AlwaysValid(List<String> names, long token) implements Hold {
    @Override
    public long token(String name) {
      return token;
    }

    @Override
    public boolean isValid() {
      return true;
    }

    @Override
    public void ensureValid() {}

    @Override
    public Duration remaining() {
      return Worker.LEASE;
    }

    @Override
    public void onLost(Runnable callback) {}
  }
}
