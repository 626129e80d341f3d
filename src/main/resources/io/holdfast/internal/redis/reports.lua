-- Replaces one client's report of its blocked threads, and replies {nowEpochMillis, report...} with
-- those of all clients. The hash has a field for each client: a map of deadline and report.
local key = KEYS[1]
local client = ARGV[1]
local report = ARGV[2] -- empty to withdraw it
local life = tonumber(ARGV[3]) -- in milliseconds
local room = tonumber(ARGV[4]) -- in bytes, for all reports; one that does not fit is left out
local overhead = tonumber(ARGV[5]) -- what each report counts beyond its length

local mayCreateLock = true -- this key, which may be absent and needs the clock all the same
--include clock.lua

local reply = {now}

local function fits(text)
  room = room - #text - overhead
  return room >= 0
end

for _, field in ipairs(redis.call('HKEYS', key)) do
  local kept = field ~= client and cmsgpack.unpack(redis.call('HGET', key, field))
  -- A deadline more than a life away was set before the clock went back.
  if kept and kept.deadline >= now and kept.deadline <= now + life and fits(kept.report) then
    reply[#reply + 1] = kept.report
  else
    redis.call('HDEL', key, field)
  end
end

if report ~= '' and fits(report) then
  reply[#reply + 1] = report
  redis.call('HSET', key, client, cmsgpack.pack({deadline = now + life, report = report}))
  redis.call('PEXPIRE', key, life)
end
return reply
