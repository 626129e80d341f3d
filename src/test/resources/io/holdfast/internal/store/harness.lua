-- Runs a script, which takes the place of the last comment, on a clock that the test sets. The
-- script's TIME, PEXPIRE, PTTL and PUBLISH are answered here, and everything else by Redis.
-- Replies {reply, messages, calls, ttl, general}: how often it called Redis, the key's PTTL
-- afterwards, and 1 if it got as far as record.lua, which no shortcut does.
local server, key, clock = redis, KEYS[1], tonumber(ARGV[1])
local ARGV = {unpack(ARGV, 2)}
local millis, expiryKey = math.floor(clock / 1000), 'expiry:' .. key
local published, calls, general = {}, 0, 0
local STALL = 0 -- how many ms pass inside a PEXPIRE, which deletes the key if its TTL is over by then

local function ttl()
  if server.call('EXISTS', key) == 0 then
    return -2
  end
  local expiry = server.call('GET', expiryKey)
  return expiry and expiry - millis or -1
end

local expiry = server.call('GET', expiryKey)
if expiry and tonumber(expiry) < millis then
  server.call('DEL', key, expiryKey)
end

local function through(call)
  return function(command, ...)
    local arguments = {...}
    calls = calls + 1
    if command == 'TIME' then
      return {string.format('%d', math.floor(clock / 1e6)), string.format('%d', clock % 1e6)}
    elseif command == 'PUBLISH' then
      published[#published + 1] = arguments
    elseif command == 'PTTL' then
      return ttl()
    elseif command == 'PEXPIRE' then
      if ttl() == -2 then
        return 0
      elseif tonumber(arguments[2]) <= STALL then
        server.call('DEL', key, expiryKey)
      else
        server.call('SET', expiryKey, string.format('%d', millis + arguments[2]))
      end
      return 1
    elseif command == 'DEL' then
      return call('DEL', key, expiryKey)
    else
      return call(command, ...)
    end
  end
end

local redis = {call = through(server.call), pcall = through(server.pcall)}
local reply = (function()
--script
end)()
return {reply, published, calls, ttl(), general}
