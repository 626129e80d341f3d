-- Starts a new term for a hold. Replies 1 if the id holds the lock with this token, else 0. The
-- token tells the hold from one that a late acquire made under the same id after it was removed.
--
-- A reservation is extended with a fixed term and an empty token, node and thread. Its owner stays,
-- and the reply in place of 1 is {token, remainingMillis}.
local key = KEYS[1]
local id, token = ARGV[1], tonumber(ARGV[2])
local lease = tonumber(ARGV[3]) -- ms
local fixed = ARGV[4] == '1'
local atLeast = tonumber(ARGV[5]) -- ms
local node, thread = ARGV[6], ARGV[7]

local mayCreateLock = false
--include clock.lua
--include holder.lua

if not holder or (token and holder.token ~= token) then
  return 0
end

local isRenewal = not fixed and atLeast == 0 and not holder.fixed
if isRenewal and not isIndexed then
  holder.deadline = math.max(holder.deadline, now + lease)
  holder.node, holder.thread = node, thread
--include allow_oom.lua
  redis.call('HSET', key, held, cmsgpack.pack(holder))
  redis.call('PEXPIRE', key, math.max(redis.call('PTTL', key), lease))
  return 1
end

local counterKey = nil
--include record.lua
--include state.lua
--include lock.lua

if isRenewal then
  setDeadline(held, math.max(holder.deadline, now + lease))
else
  startTerm(held, lease, fixed, atLeast)
end
if token then
  get(held).node, get(held).thread = node, thread
end
save(true)
return token and 1 or {holder.token, get(held).deadline - now}
