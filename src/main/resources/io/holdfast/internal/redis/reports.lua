-- Replaces one client's report of its blocked threads, and replies {nowEpochMillis, report...} with
-- those of all clients. The hash has a field for each client: a deadline of 13 digits, followed by
-- the report.
local key = KEYS[1]
local client = ARGV[1]
local report = ARGV[2] -- empty to withdraw it
local life = tonumber(ARGV[3]) -- in milliseconds
local room = tonumber(ARGV[4]) -- in bytes, for all reports; one that does not fit is left out
local overhead = tonumber(ARGV[5]) -- what each report counts beyond its length

local mayCreateLock = true -- this key, which may be absent and needs the clock all the same
--include clock.lua

local DIGITS = 13
local reply, dropped = {now}, {}

local function fits(text)
  room = room - #text - overhead
  return room >= 0
end

local fields = redis.call('HKEYS', key)
for i, value in ipairs(fields[1] and redis.call('HMGET', key, unpack(fields)) or {}) do
  local deadline, kept = tonumber(string.sub(value, 1, DIGITS)), string.sub(value, DIGITS + 1)
  -- A deadline more than a life away was set before the clock went back.
  if fields[i] ~= client and deadline >= now and deadline <= now + life and fits(kept) then
    reply[#reply + 1] = kept
  else
    dropped[#dropped + 1] = fields[i]
  end
end
if dropped[1] then
  redis.call('HDEL', key, unpack(dropped))
end

if report ~= '' and fits(report) then
  reply[#reply + 1] = report
  redis.call('HSET', key, client, string.format('%013d', now + life) .. report)
  redis.call('PEXPIRE', key, life)
end
return reply
