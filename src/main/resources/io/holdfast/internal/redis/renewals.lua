-- Renews many leases of one length, at much less cost than renew.lua for each. It handles only the
-- usual case, and never reports a loss: behind a proxy, a key may simply be on another server.
-- Replies with the number of keys, and then the positions, from 1, of those that it left to renew.lua.
local leaseMillis, node = ARGV[1], ARGV[2]
-- Three more arguments follow for each key: id, token and thread.

local mayCreateLock = false
--include clock.lua

local lease, left = tonumber(leaseMillis), {#KEYS}
for i, key in ipairs(KEYS) do
  local id = ARGV[3 * i]
  local held = 'h:' .. id
  local found = redis.pcall('HMGET', key, 'mode', held, 'state')
  local holder = found[1] == 'holdfast/1' and found[2] and cmsgpack.unpack(found[2])
  -- A lock with no state has this holder alone. It has no index, and nothing else that needs its TTL.
  local alone = not found[3]
  if holder and holder.token == tonumber(ARGV[3 * i + 1]) and not (holder.ended or holder.fixed)
      and holder.deadline >= now and holder.deadline <= now + lease
      and (alone or not redis.call('HGET', key, 'e:' .. id)) then
    holder.deadline, holder.node, holder.thread = now + lease, node, ARGV[3 * i + 2]
    redis.call('HSET', key, held, cmsgpack.pack(holder))
    if alone or redis.call('PTTL', key) < lease then
      redis.call('PEXPIRE', key, leaseMillis)
    end
  else
    left[#left + 1] = i
  end
end
return left
