package com.example.shop;

import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.net.URI;
import java.util.List;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import redis.clients.jedis.RedisClient;

/**
 * The resource that the lock protects: a second Redis, standing in for your database.
 *
 * <p>It remembers the greatest token it has seen for each item, on reads as well as on writes, and
 * refuses a smaller one. That is what stops a holder that was paused past its lease.
 */
@Dependent
public class Stock {
  private static final long REFUSED = -1;
  private static final String FENCE =
      """
      local item, token = KEYS[1], ARGV[1]
      if tonumber(token) < tonumber(redis.call('HGET', item, 'token') or 0) then return -1 end
      redis.call('HSET', item, 'token', token)
      """;
  private static final String READ = FENCE + "return tonumber(redis.call('HGET', item, 'left'))";
  private static final String SELL =
      FENCE
          + """
          redis.call('HSET', item, 'left', ARGV[2])
          return redis.call('HINCRBY', item, 'sold', 1)
          """;

  private final RedisClient database;

  @Inject
  Stock(@ConfigProperty(name = "stock.url") URI url) {
    database = RedisClient.create(url);
  }

  long read(String sku, long token) {
    return run(READ, sku, Long.toString(token));
  }

  void recordSale(String sku, long left, long token) {
    run(SELL, sku, Long.toString(token), Long.toString(left));
  }

  private long run(String script, String sku, String... arguments) {
    long result = (Long) database.eval(script, List.of(sku), List.of(arguments));
    if (result == REFUSED) {
      throw new StaleTokenException(sku);
    }
    return result;
  }

  @PreDestroy
  void close() {
    database.close();
  }
}
