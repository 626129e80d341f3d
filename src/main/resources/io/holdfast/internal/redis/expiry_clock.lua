-- Included by clock.lua where TIME is denied. A key's expiry time less its TTL is the same clock, in
-- whole milliseconds. A lock always has a TTL, so a script that cannot create one needs no clock if
-- none of its keys has a TTL; micros then stays nil.
if type(redis.pcall('PEXPIRETIME', KEYS[1])) ~= 'number' then
  redis.call('TIME') -- fails, and the error names it
end

local function readClock(key)
  local ttl = redis.call('PTTL', key)
  return ttl >= 0 and (redis.call('PEXPIRETIME', key) - ttl) * 1000 or nil
end

for _, key in ipairs(KEYS) do
  micros = micros or readClock(key)
end

-- Otherwise a key gets a TTL for a moment: the lock's if it is absent, or else the counter.
local probe = mayCreateLock and not micros and (redis.call('EXISTS', KEYS[1]) == 0 and KEYS[1] or KEYS[2])
if probe then
  local before = redis.call('GET', probe)
  redis.call('SET', probe, before or '', 'PX', 1000)
  micros = readClock(probe)
  if before then
    redis.call('SET', probe, before)
  else
    redis.call('DEL', probe)
  end
end
clockError = 999
