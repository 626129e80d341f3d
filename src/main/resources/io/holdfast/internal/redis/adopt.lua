-- Gives a hold the token that a majority of servers agreed on, and lifts the counter to it.
-- Replies 1 if the id now holds the lock with that token, else 0.
local key, counterKey = KEYS[1], KEYS[2]
local id, token, agreed = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])

local mayCreateLock = false
--include clock.lua
--include tokens.lua
--include holder.lua

if not holder or (holder.token ~= token and holder.token ~= agreed) then
  return 0
end
holder.token, holder.lastToken = agreed, agreed
redis.call('SET', counterKey, string.format('%d', math.max(readCounter() or 0, agreed)))
redis.call('HSET', key, held, cmsgpack.pack(holder))
return 1
