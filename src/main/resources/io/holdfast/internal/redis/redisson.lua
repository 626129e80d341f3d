-- Included by interop.lua. What Holdfast reads and writes of Redisson's own channels and keys.
-- Needs: tag, sharded, queueKey, tokenKey, counterKey. Channels are used through pcall, because the
-- user may have no right to them, and Redis 6 has no sharded ones.
local plainChannel, readWriteChannel = 'redisson_lock__channel:' .. tag, 'redisson_rwlock:' .. tag

-- Holdfast subscribes to this whenever it subscribes to those two, so as not to count itself.
local markerChannel = 'redisson_holdfast:' .. tag

-- The channel of the first waiter for Redisson's fair lock, if there is one.
local function fairChannel()
  local head = queueKey and redis.pcall('LINDEX', queueKey, 0)
  return type(head) == 'string' and plainChannel .. ':' .. head or nil
end

-- Whether Redisson is known to wait. Its spin locks wait without a trace.
local function redissonWaits()
  local channels = {markerChannel, plainChannel, readWriteChannel, fairChannel()}
  local function counted(command)
    local counts = redis.pcall('PUBSUB', command, unpack(channels))
    return not counts.err and (math.max(counts[4], counts[6]) > counts[2] or (counts[8] or 0) > 0)
  end
  return (sharded and counted('SHARDNUMSUB')) or counted('NUMSUB')
end

local function tell(channel, message)
  redis.pcall('PUBLISH', channel, message)
  if sharded then
    redis.pcall('SPUBLISH', channel, message)
  end
end

-- In each client, '1' wakes every waiter that is asleep. '0' wakes only one, but is kept if none is
-- asleep yet.
local function wakeRedisson()
  tell(plainChannel, '0')
  tell(readWriteChannel, '1')
  tell(readWriteChannel, '0')
  local fair = fairChannel()
  if fair then
    tell(fair, '0')
  end
end

-- Redisson's waiters sleep for the TTL that they last saw, so each has to see a shorter one.
local function announceShorterTtl()
  tell(plainChannel, '1')
  wakeRedisson()
end

local function readToken(key)
  return tonumber(redis.call('GET', key)) or 0
end

-- Before a grant: our next token must pass Redisson's last. Without a counter, the clock gives it.
local function takeRedissonsToken()
  local theirs = readToken(tokenKey)
  if theirs >= (readCounter() or micros) and theirs < 2 ^ 53 - 1 then
    redis.call('SET', counterKey, string.format('%d', theirs))
  end
end

-- Redisson's next token must pass the whole block of our last grant. A release sees to that too,
-- since a client without interop may have made the grant.
local function giveRedissonOurToken()
  local ours = readCounter() or 0
  if ours > readToken(tokenKey) then
    redis.call('SET', tokenKey, string.format('%d', ours))
  end
end
