-- acquire.lua for a name that is shared with Redisson, with the further inputs of interop.lua. It has
-- one more reply:
--   {'queued', ticket, retryMillis, ids, 1}  behind Redisson, whose channels are worth listening to
local function acquire(KEYS, ARGV)
--include acquire.lua
end

--include interop.lua

local id, sessionMillis, downgradeOf = ARGV[1], ARGV[8], ARGV[11]
local reply, key, pause, redissonsTtl = share(acquire, downgradeOf ~= nil, sessionMillis == '0' and id)
if reply[1] == 'queued' then
  markSession(key, id)
  return {'queued', reply[2], pause or reply[3], reply[4] or {}, redissonsTtl and 1 or nil}
end
-- After 'again' the id may still be queued, whereas a refusal tells the client that it is not.
return redissonsTtl and reply[1] ~= 'again' and {'foreign', redissonsTtl} or reply
