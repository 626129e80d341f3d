-- Included by clock.lua where TIME is denied. A key's expiry time less its TTL is the same clock, in
-- whole milliseconds. A lock has a TTL, so a script that cannot create one needs no clock if none
-- of its keys has a TTL; micros then stays nil.
if type(redis.pcall('PEXPIRETIME', KEYS[1])) ~= 'number' then
  redis.call('TIME') -- fails, and the error names it
end

local function readClock(key)
  local ttl = redis.call('PTTL', key)
  if ttl == -1 and redis.pcall('HGET', key, 'mode') == 'holdfast/1' then
    -- Somebody has removed this lock's TTL. A century gives us a clock, and ends no hold early.
    redis.call('PEXPIRE', key, '3155760000000')
    ttl = redis.call('PTTL', key)
  end
  return ttl >= 0 and (redis.call('PEXPIRETIME', key) - ttl) * 1000 or nil
end

for _, key in ipairs(KEYS) do
  micros = micros or readClock(key)
end

-- With no TTL to read, create one of the script's absent keys with a TTL, and delete it again. If
-- none is absent, the lock's key is not ours and the script needs no clock.
for _, key in ipairs(mayCreateLock and KEYS or {}) do
  if not micros and redis.call('EXISTS', key) == 0 then
    redis.call('SET', key, '', 'PX', 1000)
    micros = readClock(key)
    redis.call('DEL', key)
  end
end
clockError = 999
